package memory

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// Sharing is a resmgr.Sharing, which documents it.
type Sharing struct {
	Socket, Name, GPU string
	Priority          int
	Minimum           uint64
}

// CheckPriority returns why a number is no Sharing's Priority, if so.
func CheckPriority(priority int) error {
	if priority < 1 || priority > fairshare.MaxWeight {
		return Invalid("Priority", "%d is not between 1 and %d", priority, fairshare.MaxWeight)
	}
	return nil
}

// Resolve returns a copy with the environment and the defaults applied, or nil if the GPU
// is not to be shared. s is nil if the program has not asked to share.
func (s *Sharing) Resolve(alone bool) (_ *Sharing, err error) {
	socket := os.Getenv("RESMGR_SOCKET")
	if s == nil && (socket == "" || alone) {
		return nil, nil
	}
	r := *cmp.Or(s, new(Sharing))
	r.Socket, r.Priority = cmp.Or(socket, r.Socket, wire.DefaultSocket()), cmp.Or(r.Priority, 1)
	r.Name = cmp.Or(os.Getenv("RESMGR_NAME"), r.Name, filepath.Base(os.Args[0]))
	if v := os.Getenv("RESMGR_PRIORITY"); v != "" {
		if r.Priority, err = strconv.Atoi(v); err != nil {
			return nil, Invalid("RESMGR_PRIORITY", "%q is not a whole number", v)
		}
	}
	if v := os.Getenv("RESMGR_MINIMUM"); v != "" {
		if r.Minimum, err = bytesize.Parse(v); err != nil {
			return nil, fmt.Errorf("%w RESMGR_MINIMUM: %w", ErrInvalid, err)
		}
	}
	switch {
	case max(len(r.Name), len(r.GPU)) > wire.MaxName:
		return nil, Invalid("Sharing", "a Name or GPU has at most %d bytes", wire.MaxName)
	case r.Minimum > fairshare.MaxBytes:
		return nil, Invalid("Minimum", "%s is more than any GPU has", bytesize.Format(r.Minimum))
	}
	return &r, CheckPriority(r.Priority)
}
