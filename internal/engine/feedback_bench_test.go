package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/feedback"
)

// shade runs a frame whose shaders record some words, and returns the time of BeginFrame and EndFrame.
func (f *field) shade(words []uint32) time.Duration {
	start := time.Now()
	f.ok(f.BeginFrame())
	spent := time.Since(start)
	to, err := f.UseFeedback()
	f.ok(err)
	from, err := f.FrameData(resmgr.Bytes(words))
	f.ok(err)
	offset := from.Offset // the simulator knows only the whole ring
	from.Offset, from.Address = 0, from.Address-min(from.Address, offset)
	_, err = inside(f.Manager).Driver().Submit([]driver.Op{{Kind: driver.OpCopy, Src: objectOf(from), Dst: objectOf(to), SrcOffset: offset, Size: from.Size}})
	f.ok(err)
	start = time.Now()
	f.ok(f.EndFrame())
	spent += time.Since(start)
	inside(f.Manager).AwaitLoads()
	return spent
}

// BenchmarkFeedback times frames of 10,000 textures with ids, of which shaders see some. Its peer calls
// UseTexture for those, on a Manager without feedback. The two take turns, and the medians count.
func BenchmarkFeedback(b *testing.B) {
	const textures, side = 10_000, 64
	for _, c := range []struct{ seen, fresh, capacity int }{{1_000, 0, 2 * textures}, {textures, 0, 2 * textures}, {1_000, 20, textures / 4}, {textures, 0, textures / 2}} {
		b.Run(fmt.Sprintf("seen=%d/new=%d/room=%d", c.seen, c.fresh, c.capacity), func(b *testing.B) {
			f, peer := newFieldOn(b, sim.Options{}, side, textures, c.capacity), newFieldOn(b, sim.Options{}, side, textures, c.capacity)
			ids, words, view := make([]uint32, textures), make([]uint32, 1+textures), make([]uint32, c.seen)
			for i, t := range f.textures {
				var err error
				ids[i], err = f.FeedbackID(t)
				f.ok(err)
			}
			var ours, theirs []time.Duration
			for first := 0; b.Loop(); first += c.fresh {
				clear(words)
				for i := range view {
					view[i] = uint32((first + i) % textures)
					words[ids[view[i]]] = feedback.Side(side)
				}
				ours, theirs = append(ours, f.shade(words)), append(theirs, peer.frame(view))
			}
			slices.Sort(ours)
			slices.Sort(theirs)
			b.ReportMetric(ours[len(ours)/2].Seconds()*1e6, "µs/frame")
			b.ReportMetric(float64(ours[len(ours)/2])/float64(theirs[len(theirs)/2]), "feedback/Use")
			b.ReportMetric(float64(f.Snapshot().Transfers.Uploaded)/float64(peer.Snapshot().Transfers.Uploaded), "uploaded/Use")
		})
	}
}
