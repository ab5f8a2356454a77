package wire

import (
	"os"
	"path/filepath"
	"time"
)

// DefaultSocket returns RESMGR_SOCKET, or else resmgr.sock in XDG_RUNTIME_DIR or,
// without that, in the user's cache folder.
func DefaultSocket() string {
	if path := os.Getenv("RESMGR_SOCKET"); path != "" {
		return path
	}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		return filepath.Join(dir, "resmgr.sock")
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "resmgr", "resmgr.sock")
}

// Status is a daemon at one moment. Sizes are in bytes, and no list is null.
type Status struct {
	// Capacity, Leased and Used are sums over the pools.
	Capacity uint64 `json:"capacity"`
	Leased   uint64 `json:"leased"`
	Used     uint64 `json:"used"`
	// Clients are those of all pools, oldest first.
	Clients []ClientStatus `json:"clients"`
	Pools   []PoolStatus   `json:"pools"`
	// Departures are the latest, newest first.
	Departures []Departure `json:"departures"`
	Counters   Counters    `json:"counters"`

	Protocol int       `json:"protocol"`
	PID      int       `json:"pid"`
	Started  time.Time `json:"started"`
}

// PoolStatus is one GPU.
type PoolStatus struct {
	Name     string `json:"name"`
	Capacity uint64 `json:"capacity"`
	Leased   uint64 `json:"leased"`
	Used     uint64 `json:"used"`
	// Awaited is kept for the clients of an earlier daemon, which have yet to rejoin.
	Awaited uint64 `json:"awaited"`
	Clients int    `json:"clients"`
}

// The states of a client.
const (
	Running   = "running"
	Shrinking = "shrinking" // it has been asked for memory, and has yet to give it up
	Stopped   = "stopped"   // it does not answer, as under SIGSTOP or a debugger, and keeps its lease
)

// ClientStatus is one Manager.
type ClientStatus struct {
	// ID is unique for the daemon's life; names and process IDs need not be.
	ID       uint64 `json:"id"`
	Name     string `json:"name"`
	PID      int    `json:"pid"`
	UID      int    `json:"uid"`
	Pool     string `json:"pool"`
	State    string `json:"state"`
	Priority int    `json:"priority"`
	Lease    uint64 `json:"lease"`
	Used     uint64 `json:"used"`
	// Target is what the lease is on its way to, and Demand what the client would use if it could.
	Target  uint64 `json:"target"`
	Demand  uint64 `json:"demand"`
	Minimum uint64 `json:"minimum"`
	// MinimumUnmet says that earlier clients' minimums leave no room for this one's.
	MinimumUnmet bool      `json:"minimum_unmet"`
	Resources    int       `json:"resources"`
	Frames       uint64    `json:"frames"`
	Joined       time.Time `json:"joined"`
}

// How a client left.
const (
	Closed  = "closed"  // it closed its Manager
	Died    = "died"    // its connection ended without that
	Dropped = "dropped" // the daemon ended the connection
)

// Departure is a client that has gone.
type Departure struct {
	Name string    `json:"name"`
	PID  int       `json:"pid"`
	Pool string    `json:"pool"`
	Time time.Time `json:"time"`
	How  string    `json:"how"`
	// Reason is why it was dropped, or why its report is incomplete.
	Reason string `json:"reason,omitempty"`
	// Leaks and LeakedBytes are what it still had. Fate says whether they are true leaks.
	Leaks       int    `json:"leaks"`
	LeakedBytes uint64 `json:"leaked_bytes"`
	// Report is the path of its JSON report, if that is kept.
	Report string `json:"report,omitempty"`
}

// Leaked is the Fate of what a client still had when it closed its Manager.
const Leaked = "leaked"

// Fate says what to call the resources that the client still had. One that
// did not close had no chance to release them.
func (d Departure) Fate() string {
	switch {
	case d.How == Died:
		return "held at death"
	case d.How == Dropped:
		return "held when dropped"
	case d.Reason != "": // its report ends before it closed
		return "held when cut off"
	}
	return Leaked
}

// Counters only grow while a daemon runs.
type Counters struct {
	Joins    uint64 `json:"joins"`
	Closed   uint64 `json:"closed"`
	Died     uint64 `json:"died"`
	Dropped  uint64 `json:"dropped"`
	Requests uint64 `json:"requests"` // for more lease
	Grants   uint64 `json:"grants"`   // times that a lease grew
	Shrinks  uint64 `json:"shrinks"`  // times that a client was asked for memory
	// GrantedBytes and ReclaimedBytes are by how much leases have grown and shrunk.
	GrantedBytes   uint64 `json:"granted_bytes"`
	ReclaimedBytes uint64 `json:"reclaimed_bytes"`
	Reloads        uint64 `json:"reloads"`
}
