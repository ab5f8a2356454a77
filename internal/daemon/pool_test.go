package daemon

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const modelPool = 6 << 30

// model is a client as the protocol describes one, with its messages in flight.
type model struct {
	*session
	hello wire.Hello
	want  uint64
	stuck bool   // it frees nothing
	step  uint64 // if set, it tells only of this much more than it uses, as a program that follows its budget does

	used   uint64
	grant  wire.Grant
	sent   wire.Usage
	down   []wire.Grant // the zero Grant is a ping
	up     []wire.Usage
	serial uint64    // of the last grant that went into down
	pinged time.Time // likewise
}

func (c *model) usage() wire.Usage {
	want := c.want
	if c.step != 0 {
		want = min(want, c.used+c.step)
	}
	u := wire.Usage{
		Request: c.sent.Request, Applied: c.grant.Serial, Held: max(c.used, c.grant.Limit), Used: c.used,
		Demand: want + max(want/4, min(c.grant.Capacity/64, 64<<20)), Priority: c.hello.Priority,
	}
	if c.hello.Volunteers {
		u.Spare = u.Demand - want
	}
	return u
}

// act uses what it may, and tells the daemon if it must or has news.
func (c *model) act(must bool) {
	if used := min(c.want, c.grant.Limit); used > c.used || !c.stuck {
		c.used = used
	}
	u := c.usage()
	if u.Demand > c.sent.Demand {
		u.Request++
	}
	c.sent.Applied = u.Applied
	if must || u != c.sent {
		c.sent, c.up = u, append(c.up, u)
	}
}

// world is a daemon without a socket, and its clients. It delivers their messages in any order.
type world struct {
	*testing.T
	rng      *rand.Rand
	daemon   *Daemon
	clients  []*model
	joins    uint64
	messages int
}

func newWorld(t *testing.T, seed uint64) *world {
	d := &Daemon{socket: &socket{path: filepath.Join(t.TempDir(), "s")}, log: slog.New(slog.DiscardHandler)}
	return &world{T: t, rng: rand.New(rand.NewPCG(seed, 21)), daemon: d}
}

func (w *world) join(c *model) {
	w.joins++
	c.hello.Name, c.hello.Instance, c.hello.GPUSize = "model", w.joins, modelPool
	c.session = &session{daemon: w.daemon, peer: peer{PID: 1}, conn: wire.NewConn(new(net.UnixConn), nil, 0)}
	c.sent = c.usage()
	c.hello.Usage = c.sent
	if err := w.daemon.join(c.session, &c.hello); err != nil {
		w.Fatal(err)
	}
	w.clients = append(w.clients, c)
	w.collect()
}

func (w *world) leave(i int) {
	w.daemon.lock()
	w.daemon.remove(w.clients[i].member)
	w.daemon.unlock()
	w.clients = slices.Delete(w.clients, i, i+1)
	w.collect()
}

// collect takes what the daemon has just sent, and checks what must hold at every moment.
func (w *world) collect() {
	for _, c := range w.clients {
		m := c.member
		if m.grant.Serial != c.serial {
			c.serial, c.down = m.grant.Serial, append(c.down, m.grant)
		}
		if m.pinged.After(c.pinged) {
			c.pinged, c.down = m.pinged, append(c.down, wire.Grant{})
		}
		most := max(c.used, c.grant.Limit)
		for _, g := range c.down {
			most = max(most, g.Limit)
		}
		if most > m.lease {
			w.Fatalf("a client may use %d of a lease of %d", most, m.lease)
		}
	}
	for _, p := range w.daemon.pools {
		var leased uint64
		for _, m := range p.members {
			leased += m.lease
		}
		if leased > modelPool {
			w.Fatalf("%d is leased of %d", leased, uint64(modelPool))
		}
	}
}

// deliver passes on one message to or from a client, if there is one.
func (w *world) deliver(c *model) {
	switch {
	case len(c.down) > 0 && (len(c.up) == 0 || w.rng.IntN(2) == 0):
		g := c.down[0]
		if c.down = c.down[1:]; g.Serial != 0 {
			c.grant = g
			w.messages++
		}
		c.act(g.Serial == 0)
	case len(c.up) > 0:
		u := c.up[0]
		c.up = c.up[1:]
		w.daemon.applyUsage(c.session, u, time.Now())
		w.collect()
	}
}

func (w *world) tick() {
	time.Sleep(tickPeriod)
	w.daemon.savedAt = time.Now() // the roster is slow to write, and not tested here
	w.daemon.tick(time.Now())
	w.collect()
}

// drain delivers messages until there are none, and reports whether there were any.
func (w *world) drain() (busy bool) {
	for range 200 {
		waiting := slices.DeleteFunc(slices.Clone(w.clients), func(c *model) bool { return len(c.down)+len(c.up) == 0 })
		if len(waiting) == 0 {
			return busy
		}
		busy = true
		for _, i := range w.rng.Perm(len(waiting)) {
			for c, n := waiting[i], 0; len(c.down)+len(c.up) > 0; n++ {
				if n > 10_000 {
					w.Fatalf("a client's messages do not end: %+v, %+v", c.sent, c.grant)
				}
				w.deliver(c)
			}
		}
	}
	w.Fatal("the messages do not end")
	return true
}

// rest gives the pool a few seconds, after which it must send nothing.
func (w *world) rest() {
	const settled = 6 * time.Second
	for began := time.Now(); time.Since(began) < 2*settled; w.tick() {
		if w.drain() && time.Since(began) > settled {
			w.Fatal("the pool does not come to rest")
		}
	}
}

// checkShares judges each pool at rest.
func (w *world) checkShares() {
	for _, p := range w.daemon.pools {
		var weights, minimums, kept, leased uint64
		clients := slices.DeleteFunc(slices.Clone(w.clients), func(c *model) bool { return c.member.pool != p })
		for _, c := range clients {
			weights, minimums, leased = weights+c.hello.Priority, minimums+c.hello.Minimum, leased+c.member.lease
			// The daemon cannot tell what a client of the first release wants from what it demands.
			kept += max(c.sent.Want()+c.sent.Want()/16, c.hello.Minimum, c.used)
		}
		stuck := slices.ContainsFunc(clients, func(c *model) bool { return c.used > c.grant.Limit })
		for _, c := range clients {
			share := (modelPool - min(minimums, modelPool)) * c.hello.Priority / weights
			switch limit := c.grant.Limit; {
			case limit >= c.want:
			case kept <= modelPool*31/32:
				w.Fatalf("a client wants %d and has %d, while only %d is needed", c.want, limit, kept)
			case leased < modelPool*3/4:
				w.Fatalf("a client wants %d and has %d, while only %d is leased", c.want, limit, leased)
			case !stuck && limit < share*4/5:
				w.Fatalf("a client wants %d and has %d, of a share of %d", c.want, limit, share)
			}
			if !stuck && !c.grant.MinimumUnmet && c.grant.Limit < c.hello.Minimum {
				w.Fatalf("a client has %d of a minimum of %d", c.grant.Limit, c.hello.Minimum)
			}
		}
	}
}

func TestAnyWorkloadKeepsWithinThePoolAndComesToRest(t *testing.T) {
	seeds := uint64(100)
	if testing.Short() {
		seeds = 15
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { newWorld(t, seed).churn() }) })
	}
}

func (w *world) churn() {
	rng := w.rng
	most, pools, priorities, someStuck := 2+rng.IntN(60), 1+rng.IntN(2), []uint64{1, 3, 1000}[rng.IntN(3)], rng.IntN(3) == 0
	largest := uint64(modelPool/most) << rng.IntN(6)
	followers := rng.IntN(4) // of three clients
	size := func() uint64 { return 1 + rng.Uint64N(largest)>>rng.IntN(6) }
	for range 3 {
		for range 20 * most {
			i := rng.IntN(most)
			if i >= len(w.clients) {
				c := &model{want: size(), stuck: someStuck && rng.IntN(4) == 0}
				c.hello.GPU, c.hello.Priority, c.hello.Volunteers = fmt.Sprint(rng.IntN(pools)), 1+rng.Uint64N(priorities), rng.IntN(4) != 0
				if rng.IntN(8) == 0 {
					c.hello.Minimum = size()
				}
				if rng.IntN(3) < followers {
					c.step = largest >> (2 + rng.IntN(5))
				}
				w.join(c)
				continue
			}
			switch c := w.clients[i]; rng.IntN(20) {
			case 0:
				w.leave(i)
			case 1:
				c.hello.Priority = 1 + rng.Uint64N(priorities)
				c.act(false)
			case 2, 3:
				c.want = size()
				c.act(false)
			case 4:
				w.tick()
			default:
				w.deliver(c)
			}
		}
		w.rest()
		w.checkShares()
	}
}

func TestAFullPoolSettlesInAFewGrantsEach(t *testing.T) {
	crowd := 300
	if testing.Short() {
		crowd = 100
	}
	for name, want := range map[string]func(i int) uint64{
		"all want everything": func(int) uint64 { return modelPool },
		"it just fills":       func(int) uint64 { return modelPool / uint64(crowd) },
		"it fills halfway in": func(int) uint64 { return 2 * modelPool / uint64(crowd) },
		"a few want everything": func(i int) uint64 {
			if i < 5 {
				return modelPool
			}
			return 256 << 10
		},
	} {
		for _, priorities := range []uint64{1, 1000} {
			t.Run(fmt.Sprint(name, ", priorities to ", priorities), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					w := newWorld(t, 1)
					arrive := func(i int) {
						w.join(&model{want: want(i), hello: wire.Hello{GPU: "gpu", Volunteers: true, Usage: wire.Usage{Priority: 1 + w.rng.Uint64N(priorities)}}})
						w.drain()
					}
					count := func(what string) {
						w.rest()
						w.checkShares()
						if t.Logf("%s: %.1f grants each", what, float64(w.messages)/float64(crowd)); w.messages >= 10*crowd {
							t.Errorf("%s took %d grants for %d clients", what, w.messages, crowd)
						}
						w.messages = 0
					}
					for i := range crowd {
						arrive(i)
					}
					count("joining")
					for range crowd / 2 {
						w.leave(len(w.clients) - 1 - w.rng.IntN(crowd/2))
						w.drain()
						arrive(crowd)
					}
					count("coming and going")
					for len(w.clients) > 0 {
						w.leave(len(w.clients) - 1)
						w.drain()
					}
					count("leaving")
				})
			})
		}
	}
}
