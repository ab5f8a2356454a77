package view

import (
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
)

func TestRecordOfRoutes(t *testing.T) {
	var lines []string
	for name, format := range served {
		if name != "data" { // the page's own, which changes with it
			lines = append(lines, "GET ?format="+name+": "+format.mediaType)
		}
	}
	apirecord.Check(t, "http-handler.txt", lines)
}
