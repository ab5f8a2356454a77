//go:build cgo

package gl

import (
	"testing"

	"github.com/go-gl/gl/v3.3-core/gl"
)

func TestTheCompatibilityProfileIsFound(t *testing.T) {
	for _, c := range []struct {
		mask            uint32
		extension, want bool
	}{
		{gl.CONTEXT_COMPATIBILITY_PROFILE_BIT, false, true},
		{gl.CONTEXT_CORE_PROFILE_BIT, true, false},
		{0, true, true},
		{0, false, false},
	} {
		o := offer{46, map[string]bool{"GL_ARB_compatibility": c.extension}}
		if got := o.compatibility(c.mask); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
