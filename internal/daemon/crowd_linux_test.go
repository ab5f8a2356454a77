package daemon_test

import (
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const crowdPool = 6 << 30

// tenant is a Manager with one buffer.
type tenant struct {
	*resmgr.Manager
	dev    *device.Device
	buffer resmgr.Buffer
}

func moveIn(socket string, priority int, size uint64) (t tenant, err error) {
	if t.dev, err = sim.Open(sim.Options{NoContent: true}); err != nil {
		return t, err
	}
	sharing := &resmgr.Sharing{Socket: socket, Priority: priority}
	if t.Manager, err = resmgr.New(t.dev, resmgr.Options{Sharing: sharing, StagingSize: 4096, Report: io.Discard}); err != nil {
		return t, err
	}
	t.buffer, err = t.NewBuffer(resmgr.BufferDesc{Name: "mesh", Size: size, Usage: resmgr.Vertex}, nil)
	return t, errors.Join(err, t.frame())
}

func (t tenant) frame() error { return errors.Join(t.BeginFrame(), t.EndFrame()) }

func (t tenant) moveOut() error { return errors.Join(t.Release(t.buffer), t.Close(), t.dev.Close()) }

func TestACrowdJoinsInAFewGrantsEach(t *testing.T) {
	crowd := 1000
	if testing.Short() {
		crowd = 200
	}
	share := uint64(crowdPool / crowd)
	for name, ask := range map[string]func(i int) (priority int, size uint64){
		"small": func(int) (int, uint64) { return 1, 256 << 10 },
		// Four fifths of the pool in all. The large ones are far beyond their shares, and come when it is crowded.
		"mixed": func(i int) (int, uint64) {
			if i%100 == 99 {
				return 1, 30 * share
			}
			return 1 + i%7*100, share / 4 * uint64(1+i%3)
		},
	} {
		t.Run(name, func(t *testing.T) {
			socket := newSocket(t)
			config := configFor(socket, crowdPool)
			config.MaxReports = 1
			d := serve(t, config)
			all := make([]tenant, crowd)
			for i := range all {
				priority, size := ask(i)
				var err error
				if all[i], err = moveIn(socket, priority, size); err != nil {
					t.Fatalf("client %d: %v", i, err)
				}
			}
			s := until(t, socket, "all to join", func(s *wire.Status) bool { return len(s.Clients) == crowd })
			joining := d.GrantsSent()
			t.Logf("%d clients use %d MiB after %d grants: %+v", crowd, s.Used/mib, joining, s.Counters)
			if joining >= uint64(10*crowd) {
				t.Errorf("%d clients took %d grants", crowd, joining)
			}

			var leaving sync.WaitGroup
			for _, c := range all {
				leaving.Go(func() {
					if err := c.moveOut(); err != nil {
						t.Error(err)
					}
				})
			}
			leaving.Wait()
			s = until(t, socket, "all to leave", func(s *wire.Status) bool { return len(s.Pools) == 0 })
			if c := s.Counters; c.Closed != uint64(crowd) || c.Died+c.Dropped != 0 {
				t.Errorf("after %d clean exits: %+v", crowd, c)
			}
		})
	}
}

func TestAnIdleManagerSendsOnlyItsFrames(t *testing.T) {
	t.Parallel()
	socket := newSocket(t)
	d := serve(t, configFor(socket, poolSize))
	var all []tenant
	for range 12 {
		c, err := moveIn(socket, 1, 256<<10)
		must(t, err)
		defer func() { must(t, c.moveOut()) }()
		all = append(all, c)
	}
	until(t, socket, "their use", func(s *wire.Status) bool {
		return !slices.ContainsFunc(s.Clients, func(c wire.ClientStatus) bool { return c.Used == 0 })
	})
	var heard, granted uint64
	quietSince := time.Now()
	until(t, socket, "a second without a Usage or a Grant", func(*wire.Status) bool {
		for _, c := range all {
			must(t, c.frame())
		}
		if h, g := d.UsagesHeard(), d.GrantsSent(); h != heard || g != granted {
			heard, granted, quietSince = h, g, time.Now()
		}
		return time.Since(quietSince) > time.Second
	})
}

// Room to grow in is the first thing to go.
func TestANeedOutranksWhatOthersHaveSpare(t *testing.T) {
	socket := newSocket(t)
	serve(t, configFor(socket, 1000*mib))
	must(t, create(joined(t, socket), 380*mib))
	must(t, create(joined(t, socket), 560*mib))
}

type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestAClientThatTiresOfJoiningHasNotDied(t *testing.T) {
	socket, log := newSocket(t), make(logLines, 100)
	config := configFor(socket, poolSize)
	config.Grace, config.Log = 1, slog.New(slog.NewTextHandler(log, nil))
	serve(t, config)
	dial(t, socket, 1).Close(patience)
	for !strings.Contains(<-log, "joined") {
		continue
	}
	if s := until(t, socket, "it to be given up", func(s *wire.Status) bool { return len(s.Pools) == 0 }); s.Counters.Died != 0 {
		t.Errorf("%+v", s.Counters)
	}
}
