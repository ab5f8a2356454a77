package daemon

import (
	"maps"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
)

func TestRecordOfRoutes(t *testing.T) {
	apirecord.Check(t, "http-socket.txt", slices.Collect(maps.Keys(new(Daemon).routes())))
}
