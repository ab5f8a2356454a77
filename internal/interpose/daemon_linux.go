package interpose

import (
	"cmp"
	"io"
	"path/filepath"

	"github.com/resmgr/resmgr/internal/daemon/client"
	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// assumedSize stands for that of a GPU whose OpenGL driver does not tell it.
const assumedSize = 2 << 30

// tellDaemon shows the run in a daemon's status, from when the program has a GPU.
func (w *watcher) tellDaemon() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if device, _ := w.books.Device(); w.daemon == nil && device.Name != "" {
		w.daemon = &client.Client{
			Socket: w.opt.Socket, Mu: &w.mu, Hello: w.hello, Begin: w.books.Record, Warnings: io.Discard,
			Answer: func(bool) { w.daemon.Send(w.usage()) },
		}
		w.daemon.Join()
		w.daemon.Keep()
	}
	if w.daemon != nil && w.daemon.Joined() && w.usage() != w.daemon.Sent {
		w.daemon.Send(w.usage())
	}
}

func (w *watcher) hello() wire.Hello {
	device, size := w.books.Device()
	name := filepath.Base(w.opt.Command[0])
	return wire.Hello{
		Name: name[:min(len(name), wire.MaxName)], Instance: 1, GPU: wire.Model(device.Name),
		GPUSize: min(cmp.Or(size, assumedSize), fairshare.MaxBytes), Usage: w.usage(),
	}
}

// usage leaves out processes with a lease of their own. The program cannot
// give memory up, so it holds what it uses, whatever it is granted.
func (w *watcher) usage() wire.Usage {
	var used uint64
	for p := range w.processes {
		p.leased = p.leased || wire.Leased(w.folder, p.pid)
		if !p.leased {
			used += p.books.VRAM()
		}
	}
	used = min(used, fairshare.MaxBytes)
	grant := w.daemon.Grant
	return wire.Usage{Applied: grant.Serial, Held: max(used, grant.Limit), Used: used, Demand: used, Priority: 1}
}
