//go:build cgo

package main

import (
	"fmt"
	"math"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/world"
)

const mib = 1 << 20

// legend has colours that differ in brightness too, for those who confuse hues.
var legend = [...]struct {
	color   [4]float32
	meaning string
}{
	resmgr.Ready:   {[4]float32{0.02, 0.3, 1, 1}, "all levels"},
	resmgr.Partial: {[4]float32{1, 0.75, 0.02, 1}, "largest levels dropped"},
	resmgr.Evicted: {[4]float32{0.5, 0.02, 0.02, 1}, "evicted: only the tail"},
	resmgr.Pending: {[4]float32{0.3, 0.3, 0.3, 1}, "waiting for memory"},
	resmgr.Failed:  {[4]float32{1, 0, 1, 1}, "failed"},
}

func tintOf(s resmgr.State) [4]float32 {
	tint := legend[s].color
	tint[3] = 0.3
	return tint
}

// traffic is the overlay's lines about transfers.
type traffic struct {
	lines [3]string
	due   uint64 // the frame in which they are next written
}

// refresh takes a Snapshot only now and then, since that visits every resource.
func (t *traffic) refresh(m *resmgr.Manager, worldBytes uint64) {
	frame, _ := m.Frame()
	if frame < t.due {
		return
	}
	t.due = frame + 15
	s, evictions := m.Snapshot(), 0
	for i := range s.Resources {
		evictions += s.Resources[i].Evictions
	}
	vram, _ := m.Budgets()
	t.lines = [...]string{
		fmt.Sprintf("world %d MiB, %.1fx the budget", worldBytes/mib, float64(worldBytes)/float64(vram.Limit)),
		fmt.Sprintf("evicted %d MiB in %d evictions", s.Transfers.Evicted/mib, evictions),
		fmt.Sprintf("uploaded %d MiB", s.Transfers.Uploaded/mib),
	}
}

// Annotate adds the transfers, a map of the whole world, and the legend.
func (f *flight) Annotate(o *viewer.Overlay) error {
	m := f.window.Manager
	f.traffic.refresh(m, f.Bytes())
	for _, line := range f.traffic.lines {
		o.Line(line)
	}

	const laneHeight = 5
	area := o.Space(world.Lanes * laneHeight)
	rowWidth := (area.Right - area.Left) / float32(f.Rows())
	var tiles [len(legend)]int
	for row := range f.Rows() {
		for lane := range world.Lanes {
			state, err := m.State(f.Texture(row, lane))
			if err != nil {
				return err
			}
			tiles[state]++
			left, top := area.Left+float32(row)*rowWidth, area.Top+float32(lane*laneHeight)
			o.Fill(viewer.Rect{Left: left, Top: top, Right: left + rowWidth, Bottom: top + laneHeight}, legend[state].color)
		}
	}
	camera := area.Left + float32(math.Mod(f.flown, float64(f.Rows())))*rowWidth
	o.Fill(viewer.Rect{Left: camera - 1, Top: area.Top - 2, Right: camera + 1, Bottom: area.Bottom + 2}, [4]float32{1, 1, 1, 1})

	for state, entry := range legend {
		if tiles[state] > 0 || state >= int(resmgr.Ready) && state <= int(resmgr.Evicted) {
			o.Legend(entry.color, entry.meaning)
		}
	}
	o.Line("C: tints   Space: pause")
	return nil
}
