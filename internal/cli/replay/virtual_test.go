package replay_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/cli/replay"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

const flightFrames = 12

// flight records a view of 16 MiB that moves over 1.3 GiB of texels, and returns the program's last snapshot too.
func flight(t *testing.T, opts resmgr.Options, atlas bool) ([]byte, *report.Snapshot) {
	opts.TraceFile, opts.Report = filepath.Join(t.TempDir(), "run.trace"), io.Discard
	m := must(resmgr.New(device8GiB(t), opts))
	terrain := must(m.NewVirtualTexture(resmgr.VirtualDesc{
		Name: "terrain", Category: "world", Format: pixel.RGBA8, Width: 16384, Height: 16384, Atlas: atlas,
		Read: func([]byte, resmgr.Region) error { return nil },
	}))
	for frame := range flightFrames {
		check(m.BeginFrame())
		must(m.UseVirtual(terrain))
		check(m.Request(terrain, resmgr.Region{X: 256 * frame, Y: 1024, Width: 2048, Height: 2048}))
		check(m.WaitResident(terrain))
		check(m.EndFrame())
	}
	s := m.Snapshot()
	check(m.Release(terrain))
	check(m.Close())
	return must(os.ReadFile(opts.TraceFile)), s
}

func TestTilesCostWhatTheyDoThere(t *testing.T) {
	for _, atlas := range []bool{false, true} {
		data, _ := flight(t, resmgr.Options{}, atlas)
		for _, limit := range []uint64{48 * MiB, 12 * MiB} {
			_, there := flight(t, resmgr.Options{Profile: vram(limit)}, atlas)
			r := play(t, data, vram(limit))
			s := r.Streaming
			if !r.Fits || r.Budgets[0].Peak != there.Budgets[0].Peak || s.Evicted != there.Transfers.Evicted ||
				s.Uses != flightFrames || s.Restored == 0 || s.Evicted == 0 || (s.DegradedUses > 0) != (limit == 12*MiB) {
				t.Errorf("atlas %v, limit %d: %+v; a run there has %+v, %+v", atlas, limit, r, there.Budgets[0], there.Transfers)
			}
			if again := play(t, data, vram(limit)); !reflect.DeepEqual(r, again) {
				t.Errorf("atlas %v, limit %d: %+v, and then %+v", atlas, limit, r, again)
			}
		}
	}
}

func TestTilesOnOtherTargets(t *testing.T) {
	data, _ := flight(t, resmgr.Options{AtlasSize: 8 * MiB}, false)
	small := budget.Profile{MaxTextureSize: 4096}
	testdev.Each(t, func(t *testing.T, dev *device.Device) {
		r := must(replay.Play(bytes.NewReader(data), dev, small))
		if !r.Fits || r.Streaming.Evicted == 0 || r.Streaming.WorstLevels != 1 {
			t.Errorf("in the program's own size of atlas: %+v", r)
		}
	})
	r := play(t, data, budget.Profile{Formats: []pixel.Format{pixel.BC7}})
	if r.Fits || r.RejectedCount != 1 || !strings.Contains(r.Rejected[0].Reason, "not among the formats") {
		t.Errorf("without its format: %+v", r)
	}
	r = play(t, data, budget.Profile{Categories: []budget.Category{{Name: "world", Budget: budget.Budget{Limit: 4 * MiB}}}})
	if !r.Fits || r.Streaming.WorstLevels != 2 {
		t.Errorf("in a small category: %+v", r)
	}
}
