//go:build cgo

package gl_test

import (
	"errors"
	"strings"
	"testing"

	gldriver "github.com/resmgr/resmgr/internal/driver/gl"
	"github.com/resmgr/resmgr/internal/driver/gl/glcontext"
)

func TestBadSharedContexts(t *testing.T) {
	makeContext(t)
	for want, second := range map[string]func(bool) error{
		"SharedContext failed: no window": func(bool) error { return errors.New("no window") },
		"is not current":                  func(bool) error { return nil },
		"does not share objects":          glcontext.Second(glcontext.Options{}),
	} {
		if d, err := gldriver.Attach(gldriver.Options{SharedContext: second}); d != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if _, err := gldriver.Open(gldriver.Options{SharedContext: second}); err == nil || !strings.Contains(err.Error(), "is for opengl.Attach") {
			t.Errorf("Open gave %v", err)
		}
	}
}
