package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/resmgr/resmgr/internal/daemon/fairshare"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

// Config is a daemon's settings. The zero value of each field is a sound default.
type Config struct {
	// Socket is the path to serve. The default is wire.DefaultSocket.
	Socket string
	// Group, a name or number, may use the socket besides its owner.
	Group string
	// Capacity is the size of every pool, such as a profile's limit for vram.
	// By default a pool is as large as its first client says that the GPU is.
	Capacity uint64
	// ReportDir takes the reports of clients that have gone. The default is
	// resmgr/reports in XDG_STATE_HOME, or else in the user's cache folder.
	ReportDir string
	// MaxReports bounds how many are kept; they also take at most 256 MiB. The default is 100.
	MaxReports int
	// Grace is how long the leases of an earlier daemon's clients are kept for them. The default is 3 seconds.
	Grace time.Duration
	// Log is slog.Default unless set.
	Log *slog.Logger
}

const noGroup = -1

// resolve fills in the defaults, and finds the group's number.
func (c Config) resolve() (_ Config, gid int, err error) {
	if c.Capacity > fairshare.MaxBytes || c.MaxReports < 0 || c.Grace < 0 {
		return c, 0, errors.New("the capacity is above 1 PiB, or the count of reports or the grace period is negative")
	}
	c.Socket, c.Log = cmp.Or(c.Socket, wire.DefaultSocket()), cmp.Or(c.Log, slog.Default())
	c.MaxReports, c.Grace = cmp.Or(c.MaxReports, 100), cmp.Or(c.Grace, 3*time.Second)
	if c.ReportDir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if state == "" {
			if state, err = os.UserCacheDir(); err != nil {
				state = filepath.Dir(c.Socket)
			}
		}
		c.ReportDir = filepath.Join(state, "resmgr", "reports")
	}
	if c.ReportDir, err = filepath.Abs(c.ReportDir); err != nil || c.Group == "" {
		return c, noGroup, err
	}
	if runtime.GOOS == "windows" {
		return c, 0, errors.New("on Windows a socket has no group: put it in a folder that the group may use")
	}
	if gid, err = strconv.Atoi(c.Group); err == nil && gid >= 0 {
		return c, gid, nil
	}
	group, err := user.LookupGroup(c.Group)
	if err == nil {
		gid, err = strconv.Atoi(group.Gid)
	}
	if err != nil {
		return c, 0, fmt.Errorf("the socket's group: %w", err)
	}
	return c, gid, nil
}
