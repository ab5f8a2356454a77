package monitor

import (
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
)

func TestRecordOfRoutes(t *testing.T) {
	var lines []string
	for _, r := range routes {
		lines = append(lines, "GET "+r.pattern+": "+r.contentType)
	}
	apirecord.Check(t, "http-listen.txt", lines)
}
