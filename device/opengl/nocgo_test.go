//go:build !cgo

package opengl_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/device/opengl"
)

func TestWithoutCgo(t *testing.T) {
	_, attach := opengl.Attach(opengl.Options{})
	_, open := opengl.Open(opengl.Options{})
	for _, err := range []error{attach, open} {
		if !errors.Is(err, opengl.ErrNoDriver) || !strings.Contains(err.Error(), "CGO_ENABLED=1") {
			t.Errorf("got %v", err)
		}
	}
}
