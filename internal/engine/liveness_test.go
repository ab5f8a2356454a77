package engine_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
)

var livenessSeeds = flag.Uint64("liveness-seeds", 8, "how many random workloads must come to rest")

type mood int

const (
	answers mood = iota
	fails
	hangs
)

var errMoody = errors.New("the source is out of order")

// moodySource answers, fails or hangs, as it was last told to.
type moodySource struct {
	data    *bytes.Reader
	mood    mood
	changed *sync.Cond // its lock guards mood
}

func newMoodySource(data []byte) *moodySource {
	return &moodySource{data: bytes.NewReader(slices.Clone(data)), changed: sync.NewCond(new(sync.Mutex))}
}

func (s *moodySource) set(m mood) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	s.mood = m
	s.changed.Broadcast()
}

func (s *moodySource) ReadAt(p []byte, offset int64) (int, error) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for s.mood == hangs {
		s.changed.Wait()
	}
	if s.mood == fails {
		return 0, errMoody
	}
	return s.data.ReadAt(p, offset)
}

// ordeal is a streamer whose limits change, whose Sources break, and which competes with an Allocator.
type ordeal struct {
	streamer
	unified, frames bool
	broken          []*moodySource // some may have been mended
	allocations     []device.Allocation
}

func (od *ordeal) tightProfile() budget.Profile {
	p := randomProfile(od.rng, od.unified)
	if !od.unified && od.rng.IntN(2) == 0 {
		p.RAM.Limit = 512 * KiB << od.rng.IntN(2)
	}
	return p
}

func (od *ordeal) setProfile(p budget.Profile) {
	od.limit = max(od.limit, p.VRAM.Limit, p.Unified)
	od.ok(od.SetProfile(p))
}

func (od *ordeal) frame(body func()) {
	if od.frames {
		od.ok(od.BeginFrame())
		body()
		od.ok(od.EndFrame())
	} else {
		body()
		od.ok(od.Flush())
	}
	if od.Loading() {
		time.Sleep(200 * time.Microsecond)
	}
}

// write replaces the start of a resource, up to all of a buffer or a texture's first level.
func (od *ordeal) write(o *streamed) error {
	var data []byte
	var err error
	if tex, ok := o.res.(resmgr.Texture); ok {
		desc, _ := od.DescribeTexture(tex)
		rows := 1 + od.rng.IntN(desc.Height)
		data = noise(od.rng.Uint64(), 4*desc.Width*rows)
		err = od.WriteTexture(tex, resmgr.Region{Width: desc.Width, Height: rows, Layers: 1}, data, 0)
	} else {
		data = noise(od.rng.Uint64(), 1+od.rng.IntN(len(o.data)))
		err = od.WriteBuffer(o.res.(resmgr.Buffer), 0, data)
	}
	if od.allow(err) {
		copy(o.data, data)
	}
	return err
}

func (od *ordeal) alloc(size uint64, category string) error {
	al, err := od.Allocator().Alloc(device.Requirements{Size: size, TypeBits: ^uint32(0), Linear: true}, device.AllocOptions{Category: category})
	if od.allow(err) {
		od.allocations = append(od.allocations, al)
	}
	return err
}

func (od *ordeal) act() {
	if od.step(); len(od.all) == 0 {
		return
	}
	o := od.all[od.rng.IntN(len(od.all))]
	switch op := od.rng.IntN(100); {
	case op < 40 && o.writable:
		_ = od.write(o)
	case op < 40:
	case op < 80:
		if o.source == nil || o.source.mood != hangs { // Use of a buffer would wait out the timeout
			od.allow(od.use(o.res))
		}
	case op < 90 && o.source != nil && o.writable: // an Immutable one may share its Source
		o.source.set(fails + mood(od.rng.IntN(2)))
		od.broken = append(od.broken, o.source)
	case op < 90:
	case op < 93 && len(od.broken) > 0:
		od.broken[od.rng.IntN(len(od.broken))].set(answers)
	case op < 96:
		_ = od.alloc(16*KiB<<od.rng.IntN(6), fmt.Sprint(od.rng.IntN(3)))
	case op < 99 && len(od.allocations) > 0:
		od.ok(od.Allocator().Free(od.allocations[0]))
		od.allocations = od.allocations[1:]
	case op == 99:
		od.setProfile(od.tightProfile())
	}
}

// until runs empty frames while complaint has one. Frames that wait for a Source do not count, as their number depends on the machine.
func (od *ordeal) until(complaint func() string) {
	od.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for frames := 0; ; {
		od.frame(func() {})
		what := complaint()
		if what == "" {
			return
		}
		if !od.Loading() {
			frames++
		}
		if frames > 1000 || time.Now().After(deadline) {
			od.t.Fatalf("after %d frames, %s", frames, what)
		}
	}
}

// settle makes no call but those of frames, until nothing that could go on is waiting.
func (od *ordeal) settle() {
	od.t.Helper()
	od.until(func() string {
		if od.Streaming() {
			return "streaming goes on"
		}
		return od.Waiting()
	})
	od.ok(od.Validate())
}

// retryMended does what a program must do for a resource that has Failed, once its Source works again.
func (od *ordeal) retryMended() {
	for _, o := range od.all {
		if od.allAre(resmgr.Failed, o.res) && o.source != nil && o.source.mood == answers {
			od.ok(od.Prefetch(o.res))
		}
	}
}

// keepsItsWord repeats the calls whose errors say that a later try will do.
func (od *ordeal) keepsItsWord() {
	for _, o := range od.all[:min(len(od.all), 12)] {
		if o.writable {
			od.until(func() string {
				if err := od.write(o); errors.Is(err, resmgr.ErrBacklog) {
					return "a write still gives " + err.Error()
				}
				return ""
			})
		}
	}
	size, category := uint64(128*KiB)<<od.rng.IntN(4), fmt.Sprint(od.rng.IntN(3))
	od.until(func() string {
		if err := od.alloc(size, category); err != nil && strings.Contains(err.Error(), "try again") {
			return "an Alloc still gives " + err.Error()
		}
		return ""
	})
}

func comeToRest(t *testing.T, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 6))
	od := &ordeal{unified: rng.IntN(3) == 0, frames: rng.IntN(4) > 0}
	od.rng, od.faults = rng, []error{resmgr.ErrBacklog, errMoody, device.ErrTimeout}
	layout, profile := "", od.tightProfile()
	if od.unified {
		layout = "apple-m1"
	}
	t.Logf("frames %v, unified %v", od.frames, od.unified)
	dev := testdev.Sim(t, sim.Options{Layout: layout, Latency: rng.IntN(4), TransferQueue: seed%3 == 2})
	od.rig = newRig(t, dev, resmgr.Options{Profile: profile, SpillDir: t.TempDir(), Timeout: 250 * time.Millisecond})
	od.limit = max(profile.VRAM.Limit, profile.Unified)
	mendAll := func() {
		for _, s := range od.broken {
			s.set(answers)
		}
		od.AwaitLoads()
	}
	defer mendAll()

	for range 20 + rng.IntN(40) {
		calls := 1 + rng.IntN(16)
		od.frame(func() {
			for range calls {
				od.act()
			}
		})
	}
	od.retryMended()
	od.settle()
	od.keepsItsWord()
	od.settle()

	// With room for everything, only a broken Source is an excuse.
	od.setProfile(limited(256 * MiB).Profile)
	od.settle()
	mendAll()
	od.settle()
	od.retryMended()
	od.settle()
	for _, o := range od.all {
		err := od.verify(o)
		for tries := 0; errors.Is(err, device.ErrTimeout) && tries < 20; tries++ { // the machine is busy
			od.AwaitLoads()
			err = od.verify(o)
		}
		od.ok(err)
	}
}

func TestWhateverCanGoOnDoes(t *testing.T) {
	for seed := range *livenessSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			comeToRest(t, seed)
		})
	}
}
