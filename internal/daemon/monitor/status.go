// Package monitor shows a daemon's status, beside what other programs hold: as
// text, JSON, a web page and Prometheus metrics.
package monitor

import (
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/daemon/monitor/drm"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// Status is the daemon's account and the kernel's.
type Status struct {
	*wire.Status
	// DRM leaves out the programs that are clients.
	DRM drm.Usage `json:"drm"`
}

// WriteJSON writes the daemon's own fields, and drm.
func (s *Status) WriteJSON(w io.Writer) error { return text.WriteJSON(w, s) }

// ClientsOf returns a pool's clients, oldest first.
func (s *Status) ClientsOf(pool string) []wire.ClientStatus {
	return slices.DeleteFunc(slices.Clone(s.Clients), func(c wire.ClientStatus) bool { return c.Pool != pool })
}

// A reading walks every descriptor on the machine, so viewers share one for this long.
const readingLife = 2 * time.Second

// Kernel adds the kernel's account to a daemon's. It is safe from any goroutine.
type Kernel struct {
	// Root holds proc and sys.
	Root fs.FS

	mu      sync.Mutex
	usage   drm.Usage
	clients []int // the processes that usage leaves out
	read    time.Time
}

// Extend returns s with the cards, and the programs that are not its clients.
func (k *Kernel) Extend(s *wire.Status) *Status {
	clients := make([]int, len(s.Clients))
	for i, c := range s.Clients {
		clients[i] = c.PID
	}
	// A process may have many clients, and its descriptors are walked once.
	slices.Sort(clients)
	clients = slices.Compact(clients)
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.read) > readingLife || !slices.Equal(clients, k.clients) {
		k.usage, k.clients = drm.Read(k.Root, clients), clients
		k.read = time.Now()
	}
	return &Status{s, k.usage}
}
