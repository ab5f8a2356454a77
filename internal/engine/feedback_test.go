package engine_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/engine/feedback"
)

// asks is the side, in texels, that a frame's shaders want of each id.
type asks map[uint32]uint32

func (r *rig) id(tex resmgr.Texture) uint32 {
	r.t.Helper()
	id, err := r.FeedbackID(tex)
	r.ok(err)
	return id
}

func (r *rig) asking(side uint32, tiles ...tile) asks {
	a := asks{}
	for _, t := range tiles {
		a[r.id(t.Texture)] = side
	}
	return a
}

// record stands for the open frame's shaders.
func (r *rig) record(a asks) {
	r.t.Helper()
	buffer, err := r.UseFeedback()
	r.ok(err)
	words := make([]byte, 4)
	for id, side := range a {
		words = append(words, make([]byte, max(0, 4*int(id+1)-len(words)))...)
		binary.LittleEndian.PutUint32(words[4*id:], feedback.Side(side))
	}
	from, err := r.FrameData(words)
	r.ok(err)
	offset := from.Offset // the simulator knows only the whole ring
	from.Offset, from.Address = 0, from.Address-min(from.Address, offset)
	r.ok(r.CopyOnGPU(from, buffer, offset, 0, uint64(len(words))))
}

// shade runs a frame whose only sign of use is its feedback.
func (r *rig) shade(a asks) {
	r.t.Helper()
	r.ok(r.BeginFrame())
	r.record(a)
	r.ok(r.EndFrame())
	r.AwaitLoads()
}

// untilStill draws until Streaming is false.
func (r *rig) untilStill(frame func()) {
	r.t.Helper()
	for range 2000 {
		if frame(); !r.Streaming() {
			return
		}
	}
	r.t.Fatal("streaming never rests")
}

func (r *rig) shadeUntilStill(a asks) {
	r.t.Helper()
	r.untilStill(func() { r.shade(a) })
}

func (r *rig) levels(tiles ...tile) (levels []int) {
	r.t.Helper()
	for _, t := range tiles {
		native, err := r.PeekTexture(t.Texture)
		r.ok(err)
		levels = append(levels, int(native.Level))
	}
	return levels
}

func (r *rig) at(level int, tiles ...tile) {
	r.t.Helper()
	if levels := r.levels(tiles...); slices.Min(levels) != level || slices.Max(levels) != level {
		r.t.Fatalf("the levels are %v, want %d", levels, level)
	}
}

// evictedTiles returns tiles of 256 texels that have their tails alone, in a rig with room for 8 MiB.
func (r *rig) evictedTiles(n int) []tile {
	r.t.Helper()
	all := r.tiles(n, evictable("tile", 256))
	r.sharp(all...)
	r.ok(r.SetProfile(limited(4 * KiB).Profile))
	r.frame()
	r.frame()
	r.ok(r.SetProfile(limited(8 * MiB).Profile))
	r.at(3, all...)
	return all
}

func fed(vram uint64) resmgr.Options {
	opts := limited(vram)
	opts.FeedbackSize = 4 * KiB
	return opts
}

func TestFeedbackStreamsWhatIsSeen(t *testing.T) {
	for _, bindless := range []bool{false, true} {
		opts := fed(8 * MiB)
		opts.Bindless = bindless
		onEach(t, opts, func(t *testing.T, r *rig) {
			all := r.tiles(36, evictable("tile", 256))
			r.asking(1, all...)
			first, err := r.UseFeedback()
			for i := 0; errors.Is(err, resmgr.ErrPending) && i < 20; i++ {
				r.frame()
				first, err = r.UseFeedback()
			}
			r.ok(err)
			// Each jump is drawn just until Streaming is false, though the view before had settled.
			for _, view := range [][]tile{all[18:], all[:18], all[18:], all[:18], all[18:], all[:18]} {
				r.shadeUntilStill(r.asking(256, view...))
				r.at(0, view...)
			}
			if rest := r.levels(all[18:]...); slices.Max(rest) != 3 {
				t.Errorf("what is not seen has the levels %v", rest)
			}
			if last, _ := r.UseFeedback(); last != first || last.Size != 4*KiB {
				t.Errorf("the buffer was %+v, and is %+v", first, last)
			}
		})
	}
}

func TestLongUnseenFallsToItsTail(t *testing.T) {
	opts := fed(64 * MiB)
	opts.OnPressure = func(p resmgr.Pressure) { t.Errorf("with room to spare: %+v", p) }
	r := simRig(t, opts)
	all := r.tiles(8, evictable("tile", 256))
	seen, unseen, hidden, pinned, written, prefetched, awaited := all[0], all[1], all[2], all[3], all[4], all[5], all[6]
	r.shadeUntilStill(r.asking(256, all[:7]...)) // the last has no id
	r.ok(r.Pin(pinned.Texture))
	r.ok(r.WriteTexture(written.Texture, resmgr.Region{Width: 1, Height: 1}, make([]byte, 4), 0))
	a := r.asking(256, seen)
	run := func(frames int) {
		for range frames {
			r.ok(r.BeginFrame())
			r.ok(r.use(hidden.Texture))
			r.record(a)
			r.ok(r.EndFrame())
		}
	}
	run(600)
	r.at(0, all...)
	r.ok(r.Prefetch(prefetched.Texture))
	r.ok(r.WaitResident(awaited.Texture))
	run(100)
	if got, want := r.levels(all...), []int{0, 3, 3, 0, 0, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("the levels are %v, want %v", got, want)
	}
	r.ok(r.Unpin(pinned.Texture))
	run(600)
	if got, want := r.levels(all...), []int{0, 3, 3, 3, 0, 3, 3, 0}; !slices.Equal(got, want) {
		t.Errorf("later, the levels are %v, want %v", got, want)
	}
	r.shadeUntilStill(r.asking(256, unseen))
	r.at(0, unseen)
}

func TestFeedbackLoadsNoMoreThanIsAsked(t *testing.T) {
	r := simRig(t, fed(8*MiB))
	all := r.evictedTiles(6)
	r.ok(r.Hint(all[3].Texture, 2))
	a := asks{r.id(all[0].Texture): 4096, r.id(all[1].Texture): 128, r.id(all[2].Texture): 129, r.id(all[3].Texture): 256}
	r.id(all[4].Texture)
	r.untilStill(func() {
		r.ok(r.BeginFrame())
		for _, t := range all { // a renderer that binds textures uses those that turn out hidden too
			r.ok(r.use(t.Texture))
		}
		r.ok(r.Hint(all[3].Texture, 2))
		r.record(a)
		r.ok(r.EndFrame())
		r.AwaitLoads()
	})
	if got, want := r.levels(all...), []int{0, 1, 0, 2, 3, 0}; !slices.Equal(got, want) {
		t.Errorf("the levels are %v, want %v", got, want)
	}
	r.ok(r.Hint(all[3].Texture, 0))
	r.ok(r.Prefetch(all[4].Texture))
	r.shadeUntilStill(a)
	r.at(0, all[3:5]...)
}

func TestFeedbackNeverStallsAFrame(t *testing.T) {
	opts := fed(8 * MiB)
	opts.FramesInFlight = 3
	r := newRig(t, testdev.Sim(t, sim.Options{Latency: 100}), opts)
	a := r.asking(256, r.tiles(4, evictable("tile", 256))...)
	r.shadeUntilStill(a)
	for i := range 10 {
		r.ok(r.BeginFrame())
		r.record(a)
		if r.Streaming() {
			t.Error("it streams at rest")
		}
		if current, finished := r.Frame(); i >= 2 && current-finished != 2 {
			t.Fatalf("in frame %d, the GPU has been made to finish %d", current, finished)
		}
		r.ok(r.EndFrame())
	}
}

func TestFeedbackCostsNothingUntilItIsUsed(t *testing.T) {
	r := simRig(t, limited(8*MiB))
	used := func() uint64 {
		vram, ram := r.Budgets()
		return vram.Used + ram.Used
	}
	tex := r.tiles(1, evictable("tile", 64))[0].Texture
	r.frame(tex)
	before := used()
	r.id(tex)
	if r.frame(tex); used() != before {
		t.Errorf("%d bytes became %d", before, used())
	}
	_, err := r.UseFeedback()
	r.ok(err)
	if got := used() - before; got != 320*KiB+2*256*KiB {
		t.Errorf("the buffer is charged %d bytes", got)
	}
	frame := func() {
		r.ok(r.BeginFrame())
		r.ok(r.Request(tex, resmgr.Region{}))
		r.ok(r.EndFrame())
		r.Streaming()
	}
	for range 300 { // the ranking's history has to fill
		frame()
	}
	r.allocatesNothing(frame)
	r.ok(r.Release(tex))
	r.ok(r.Close())
}

func TestFeedbackRefusals(t *testing.T) {
	r := simRig(t, fed(64*MiB))
	var tex resmgr.Texture
	for range 1023 {
		tex = r.texture(square("small", 1), nil)
		r.id(tex)
	}
	extra := r.texture(square("one too many", 1), nil)
	_, err := r.FeedbackID(extra)
	wantError(t, err, errors.ErrUnsupported, "one too many", "Options.FeedbackSize", "4.0 KiB")
	wantError(t, r.Request(tex, resmgr.Region{Level: -1}), resmgr.ErrInvalid, "Level", "negative")
	r.ok(r.Release(tex))
	r.id(extra)
	_, err = r.FeedbackID(tex)
	wantError(t, err, resmgr.ErrStaleHandle)
	wantError(t, r.Request(tex, resmgr.Region{}), resmgr.ErrStaleHandle)

	_, err = resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{FeedbackSize: 100})
	wantError(t, err, resmgr.ErrInvalid, "FeedbackSize")
	r = simRig(t, limited(256*KiB))
	_, err = r.UseFeedback()
	wantError(t, err, resmgr.ErrOverBudget, "feedback")
	r.frame()
}

func TestReusedFeedbackIDTakesNoOldFeedback(t *testing.T) {
	for _, inFrame := range []bool{false, true} {
		r := simRig(t, fed(8*MiB))
		all := r.evictedTiles(2)
		old := r.asking(256, all[0])
		r.shade(old)
		r.ok(r.BeginFrame())
		r.record(old)
		if !inFrame {
			r.ok(r.EndFrame())
		}
		r.ok(r.Release(all[0].Texture))
		if reused := old[r.id(all[1].Texture)] != 0; reused == inFrame {
			t.Errorf("inside a frame: %v; the id is reused: %v", inFrame, reused)
		}
		if inFrame {
			r.ok(r.EndFrame())
		}
		r.shadeUntilStill(nil)
		r.at(3, all[1])
	}
}

func TestFeedbackFollowsHandles(t *testing.T) {
	r := simRig(t, fed(8*MiB))
	all := r.evictedTiles(2)
	placeholder := r.texture(square("placeholder", 1), nil)
	before, err := r.RetainTexture(placeholder)
	r.ok(err)
	id := r.id(placeholder)
	r.shadeUntilStill(asks{id: 128})
	r.ok(r.ReplaceTexture(placeholder, all[0].Texture))
	r.ok(r.Release(placeholder))
	moved, err := r.MoveTexture(before)
	r.ok(err)
	if r.id(moved) != id {
		t.Fatalf("id %d became %d", id, r.id(moved))
	}
	r.shadeUntilStill(asks{id: 128})
	r.at(1, tile{Texture: moved})
}

func TestRequestNeedNotKnowTheLevels(t *testing.T) {
	r := simRig(t, fed(8*MiB))
	loaded := r.evictedTiles(1)[0]
	shown := tile{Texture: r.texture(square("placeholder", 1), nil)}
	ask := func(level int) {
		r.untilStill(func() {
			r.ok(r.Request(shown.Texture, resmgr.Region{Level: level}))
			r.frame()
			r.AwaitLoads()
		})
	}
	ask(1)
	r.ok(r.ReplaceTexture(shown.Texture, loaded.Texture))
	ask(99)
	r.at(3, shown)
	ask(1)
	r.at(1, shown)
}

func TestSharedTextureGetsTheFinestWish(t *testing.T) {
	r := simRig(t, fed(8*MiB))
	desc := evictable("twin", 256)
	desc.Immutable = true
	pixels := noise(1, contentSize(desc))
	var twins [3]tile
	for i := range twins {
		twins[i].Texture = r.texture(desc, pixels)
	}
	r.evictedTiles(1)
	a, b := r.id(twins[0].Texture), r.id(twins[1].Texture)
	r.shadeUntilStill(asks{a: 64})
	r.at(2, twins[:]...)
	r.shadeUntilStill(asks{a: 64, b: 128})
	r.at(1, twins[:]...)
	// No shader speaks for the third handle, so its use wants every level.
	r.sharp(twins[2])

	r.evictedTiles(1)
	r.ok(r.Release(twins[0].Texture))
	r.ok(r.Release(twins[1].Texture))
	r.sharp(twins[2])
}

func TestNewTextureKeepsItsLevelsUntilFeedbackArrives(t *testing.T) {
	r := simRig(t, fed(8*MiB))
	r.shade(nil)
	all := r.tiles(30, evictable("tile", 256))
	fresh, unused, urgent := all[:8], all[8:18], all[22:]
	r.sharp(fresh...)
	for range 5 {
		r.sharp(unused...)
	}
	a := r.asking(256, fresh...)
	for range 30 {
		for _, t := range urgent { // these need room before any feedback can have arrived
			r.ok(r.Request(t.Texture, resmgr.Region{}))
		}
		r.shade(a)
		r.at(0, fresh...)
	}
	r.at(0, urgent...)
}

func TestFeedbackOverBudgetIsEvenAndStill(t *testing.T) {
	wishes := map[string]func(frame, i int) (side uint32){
		"steady":            func(int, int) uint32 { return 256 },
		"wobbles":           func(frame, i int) uint32 { return 256 >> ((frame + i) % 2) },
		"wobbles slowly":    func(frame, i int) uint32 { return 256 >> ((frame + i) / 20 % 2) },
		"one frame in many": func(frame, i int) uint32 { return 256 >> (9 * min((frame+i)%16, 1)) },
	}
	for name, wish := range wishes {
		for _, source := range []string{"shaders", "Request"} {
			t.Run(name+"/"+source, func(t *testing.T) {
				r := simRig(t, fed(4*MiB))
				all, frames := r.tiles(24, evictable("tile", 256)), 0
				frame := func() {
					a := asks{}
					r.ok(r.BeginFrame())
					for i, t := range all {
						if side := wish(frames, i); side != 0 && source == "Request" {
							r.ok(r.Request(t.Texture, resmgr.Region{Level: feedback.Level(feedback.Side(side), feedback.Side(256))}))
						} else if side != 0 {
							a[r.id(t.Texture)] = side
						}
					}
					if source == "shaders" {
						r.record(a)
					}
					r.ok(r.EndFrame())
					r.AwaitLoads()
					frames++
				}
				for range 100 {
					frame()
				}
				r.untilStill(frame)
				rest, before := r.levels(all...), r.Snapshot().Transfers
				if slices.Min(rest) != 0 || slices.Max(rest) != 1 {
					t.Errorf("the shortage is not shared: %v", rest)
				}
				for range 400 {
					frame()
				}
				if now := r.Snapshot().Transfers; now.Uploaded != before.Uploaded || now.Evicted != before.Evicted {
					t.Errorf("at rest, %d bytes were uploaded and %d evicted", now.Uploaded-before.Uploaded, now.Evicted-before.Evicted)
				}
			})
		}
	}
}

// The budgets step across the size of the view, one of whose textures wobbles between two levels.
func TestFeedbackAtTheEdgeOfTheBudgetIsStill(t *testing.T) {
	coarsest := map[int]bool{}
	for limit := uint64(3584 * KiB); limit <= 5632*KiB; limit += 128 * KiB {
		r := simRig(t, fed(limit))
		all := r.tiles(12, evictable("tile", 256))
		a, wobbling := r.asking(256, all...), r.id(all[0].Texture)
		run := func(frames int) {
			for n := range frames {
				a[wobbling] = 256 >> (n / 5 % 2)
				r.shade(a)
			}
		}
		run(200)
		rest, before := r.levels(all...), r.Snapshot().Transfers
		run(300)
		if now := r.Snapshot().Transfers; now.Uploaded != before.Uploaded || now.Evicted != before.Evicted || slices.Max(rest) > 1 {
			t.Errorf("under %d bytes, the levels were %v; then %d bytes were uploaded and %d evicted", limit, rest, now.Uploaded-before.Uploaded, now.Evicted-before.Evicted)
		}
		coarsest[slices.Max(rest)] = true
	}
	if !coarsest[0] || !coarsest[1] {
		t.Errorf("the budgets do not lie on both sides of the edge: %v", coarsest)
	}
}

func TestRequestWithoutFrames(t *testing.T) {
	r := simRig(t, limited(4*MiB))
	all := r.tiles(24, evictable("tile", 256))
	for _, view := range [][]tile{all[16:], all[:8]} {
		r.untilStill(func() {
			for _, t := range view {
				r.ok(r.Request(t.Texture, resmgr.Region{}))
			}
			r.ok(r.Flush())
			r.AwaitLoads()
		})
		r.at(0, view...)
	}
}
