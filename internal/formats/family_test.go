package formats

import (
	"strings"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func TestPlanarKnowsEveryFormatWithPlanes(t *testing.T) {
	for _, f := range pixel.Formats() {
		if want := strings.Contains(f.String(), "PLANE"); Planar(f) != want {
			t.Errorf("Planar(%v) is not %t", f, want)
		}
	}
}
