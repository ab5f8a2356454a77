package file_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

const MiB = 1 << 20

// record returns the trace of a program that calls during in each frame, and after once that has ended. Either may be nil.
func record(t testing.TB, opts resmgr.Options, frames int, during, after func(m *resmgr.Manager, frame int)) string {
	opts.Report, opts.TraceFile = io.Discard, filepath.Join(t.TempDir(), "run.trace")
	dev := must(sim.Open(sim.Options{}))
	defer dev.Close()
	m := must(resmgr.New(dev, opts))
	for frame := 1; frame <= frames; frame++ {
		must(0, m.BeginFrame())
		if during != nil {
			during(m, frame)
		}
		must(0, m.EndFrame())
		if after != nil {
			after(m, frame)
		}
	}
	_ = m.Close() // some leak on purpose
	return opts.TraceFile
}

func texture(m *resmgr.Manager, name, category string, side int) resmgr.Texture {
	return must(m.NewTexture(resmgr.TextureDesc{Name: name, Category: category, Format: pixel.RGBA8, Width: side, Height: side, Levels: 1}, nil))
}

func buffer(m *resmgr.Manager, name string, size uint64) resmgr.Buffer {
	return must(m.NewBuffer(resmgr.BufferDesc{Name: name, Category: "meshes", Size: size, Usage: resmgr.Vertex}, nil))
}

// spike is a program with eight textures of 16 MiB from one frame until another, or within one.
func spike(t testing.TB, frames, made, released int) string {
	var big []resmgr.Texture
	return record(t, resmgr.Options{}, frames, func(m *resmgr.Manager, frame int) {
		for i := 0; frame == 1 && i < 5; i++ {
			texture(m, fmt.Sprint("level/wall", i), "world", 512)
		}
		for i := 0; frame == made && i < 8; i++ {
			big = append(big, texture(m, fmt.Sprint("cutscene/sky", i), "effects", 2048))
		}
		for i := 0; frame == released && i < 8; i++ {
			must(0, m.Release(big[i]))
		}
	}, nil)
}

// churn is a seeded program that makes, writes, retains and releases. It has enough plain resources for the short path.
func churn(t testing.TB, frames int, after func(m *resmgr.Manager, frame int)) string {
	rng := rand.New(rand.NewPCG(22, 1))
	var (
		buffers  []resmgr.Buffer
		textures []resmgr.Texture
	)
	profile := budget.Profile{VRAM: budget.Budget{Limit: 512 * MiB}, Categories: []budget.Category{{Name: "World", Budget: budget.Budget{Limit: 256 * MiB}}}}
	return record(t, resmgr.Options{Profile: profile}, frames, func(m *resmgr.Manager, frame int) {
		for range rng.IntN(60) {
			switch i := rng.IntN(max(len(buffers), 1)); {
			case rng.IntN(20) == 0:
				textures = append(textures, texture(m, fmt.Sprint("t", frame), "world", 64<<rng.IntN(6)))
			case len(textures) > 6:
				must(0, m.Release(textures[0]))
				textures = textures[1:]
			case rng.IntN(200) >= len(buffers):
				buffers = append(buffers, buffer(m, fmt.Sprint("b", rng.IntN(500)), uint64(16+rng.IntN(16<<rng.IntN(18)))))
			case rng.IntN(8) == 0:
				must(0, m.WriteBuffer(buffers[i], 0, []byte{1, 2, 3, byte(frame)}))
			case rng.IntN(7) == 0:
				buffers = append(buffers, must(m.RetainBuffer(buffers[i])))
			default:
				must(0, m.Release(buffers[i]))
				buffers = slices.Delete(buffers, i, i+1)
			}
		}
	}, after)
}

// frameless is a tool that makes a texture and releases it, and ends no frame.
func frameless(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "tool.trace")
	dev := must(sim.Open(sim.Options{}))
	defer dev.Close()
	m := must(resmgr.New(dev, resmgr.Options{Report: io.Discard, TraceFile: path}))
	must(0, m.Release(texture(m, "cutscene/sky", "", 2048)))
	must(0, m.Close())
	return path
}

func TestPeakWithoutFrames(t *testing.T) {
	if s := must(reportfile.OpenAt(frameless(t), reportfile.Peak)); skies(s) != 1 || !strings.Contains(textOf(s), "the peak, before any frame ended") {
		t.Errorf("the peak is\n%s", textOf(s))
	}
}

// watched is the trace of a program under `resmgr run`. One object grows, and a block and its image last for a part of frame 5.
func watched(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "watched.trace")
	f := must(os.Create(path))
	defer f.Close()
	books, here := account.New([]string{"game"}, budget.Profile{}), []uint64{7}
	books.Record(&trace.Sink{Writer: f})
	books.Opened(report.Device{Name: "gpu", API: "vulkan"}, 1<<30)
	p := books.NewProcess("game", func([]uint64) []symbols.Call { return []symbols.Call{{Frame: report.Frame{File: "game.c", Line: 7}}} }, nil)
	heap, log := books.Heap("gpu", 0, 1<<30, true), p.NewEstimated(account.Definition{Name: "log"}, MiB, here)
	for frame := range uint64(10) {
		books.At((frame + 1) * 16e6)
		p.Redefine(log, driver.Spec{Size: (frame + 1) * MiB}, (frame+1)*MiB)
		if frame+1 == 5 {
			block, image := p.NewBlock("memory", heap, 64*MiB, false, here), p.NewUnbound(account.Definition{Name: "cutscene/sky"}, here)
			p.Bind(image, block, 0, 32*MiB)
			p.Destroy(image)
			p.Destroy(block)
		}
		books.EndFrame()
	}
	p.End()
	books.Close(account.Ending{How: "with status 0"})
	return path
}

func TestPeakOfAWatchedProgram(t *testing.T) {
	path := watched(t)
	s := must(reportfile.OpenAt(path, reportfile.Peak))
	if m := s.Moment; skies(s) != 1 || m.Frame != 5 || !m.Inside || s.Budgets[0].Used != 69*MiB || len(s.Blocks) != 1 || s.Heaps[0].Used != 32*MiB {
		t.Errorf("the peak is %+v:\n%s", m, textOf(s))
	}
	if s = must(reportfile.OpenAt(path, 5)); len(s.Blocks) != 0 || s.Budgets[0].Used != 5*MiB {
		t.Errorf("frame 5 is\n%s", textOf(s))
	}
}

func TestOlderTraceSaysWhereItsBlocksAreFrom(t *testing.T) {
	const older = "../../../testdata/v1/run.trace"
	if s := must(reportfile.OpenAt(older, 1)); s.Moment.BlocksFrom != nil {
		t.Errorf("frame 1 has its State, but\n%s", textOf(s))
	}
	if text := textOf(must(reportfile.OpenAt(older, 3))); !strings.Contains(text, "those below are from frame 1\n") {
		t.Errorf("frame 3 is\n%s", text)
	}
}

func skies(s *report.Snapshot) (n int) {
	for _, r := range s.Resources {
		if strings.HasPrefix(r.Name, "cutscene/sky") {
			n++
		}
	}
	return n
}

func textOf(s *report.Snapshot) string {
	var b strings.Builder
	must(0, s.WriteText(&b))
	return b.String()
}

func TestPeakHasItsCause(t *testing.T) {
	for _, c := range []struct {
		made, released int
		want           string
	}{{1234, 1254, "the peak, the end of frame 1234"}, {1234, 1234, "the peak, inside frame 1234"}, {1, 1, "the peak, inside frame 1\n"}, {1400, 1400, "the peak, inside frame 1400"}} {
		s := must(reportfile.OpenAt(spike(t, 1400, c.made, c.released), reportfile.Peak))
		vram, m := s.Budgets[0], s.Moment
		if skies(s) != 8 || s.Frame != uint64(c.made) || !m.Peak || vram.Used != vram.Peak || m.Since != uint64(c.made-1) {
			t.Errorf("%v: %d textures in frame %d, %+v, %+v", c, skies(s), s.Frame, vram, m)
		}
		if cause := m.Causes[0]; cause.Count != 8 || cause.Bytes < 128*MiB || cause.Names[0] != "cutscene/sky0" {
			t.Errorf("%v: the cause is %+v", c, cause)
		}
		if text := textOf(s); !strings.Contains(text, c.want) || !strings.Contains(text, "What made the peak") {
			t.Errorf("%v: the report says\n%s", c, text)
		}
		if !slices.ContainsFunc(s.Timeline, func(p report.Sample) bool { return p.VRAM == vram.Peak }) {
			t.Errorf("%v: the timeline lacks the peak", c)
		}
		blocksHold(t, s)
	}
}

// blocksHold checks that the blocks are those that the resources are in, and that the budgets count.
func blocksHold(t *testing.T, s *report.Snapshot) {
	t.Helper()
	held, total := map[uint32]uint64{}, uint64(0)
	for _, r := range s.Resources {
		held[r.Block] += r.Bytes
	}
	for _, b := range s.Blocks {
		if total += b.Size; held[b.ID] > b.Used {
			t.Errorf("frame %d: block %d uses %d, and its resources take %d", s.Frame, b.ID, b.Used, held[b.ID])
		}
		delete(held, b.ID)
	}
	if used := s.Budgets[0].Used + s.Budgets[1].Used; len(held) > 0 || total != used {
		t.Errorf("frame %d: blocks take %d of %d, and these are missing: %v", s.Frame, total, used, held)
	}
}

func TestBlocksAreThoseOfTheFrame(t *testing.T) {
	path := spike(t, 1400, 1234, 1254)
	for at, want := range map[reportfile.Moment]int{1233: 0, 1240: 8, 1253: 8, 1254: 0, 1390: 0} {
		s := must(reportfile.OpenAt(path, at))
		if blocksHold(t, s); skies(s) != want || s.Moment.BlocksFrom != nil {
			t.Errorf("frame %d has %d of the textures: %+v", at, skies(s), s.Moment)
		}
	}
}

// A snapshot writes a State, so the frames are compared with those of a second run.
func TestFrameOfATraceIsWhatTheProgramHad(t *testing.T) {
	const frames = 150
	path := churn(t, frames, nil)
	for _, at := range []int{2, 47, 100, 149} {
		var live *report.Snapshot
		churn(t, at, func(m *resmgr.Manager, frame int) {
			if frame == at {
				live = m.Snapshot()
			}
		})
		s := must(reportfile.OpenAt(path, reportfile.Moment(at)))
		for i, b := range s.Budgets {
			if b.Used != live.Budgets[i].Used {
				t.Errorf("frame %d: budget %+v, want %+v", at, b, live.Budgets[i])
			}
		}
		if !reflect.DeepEqual(s.Blocks, live.Blocks) || len(s.Resources) != len(live.Resources) {
			t.Errorf("frame %d: %d resources in\n%v, want %d in\n%v", at, len(s.Resources), s.Blocks, len(live.Resources), live.Blocks)
		}
	}
	peak := must(reportfile.OpenAt(path, reportfile.Peak))
	if vram := peak.Budgets[0]; vram.Used != vram.Peak {
		t.Errorf("at the peak: %+v", vram)
	}
}
