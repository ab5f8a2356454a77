package daemon

import (
	"log/slog"
	"time"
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
