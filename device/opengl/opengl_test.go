//go:build cgo

package opengl_test

import (
	"os/exec"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testdev"
)

// The program is built apart, so that neither the race detector nor the linters pay for a second go-gl.
func TestBesideAnotherVersionOfGoGL(t *testing.T) {
	if testing.Short() {
		t.Skip("a cold build of go-gl is slow")
	}
	testdev.OpenGL(t)
	out, err := exec.Command("go", "run", "./testdata/otherbinding").CombinedOutput()
	if err != nil || string(out) != "[1 2 3 4] 0\n" {
		t.Errorf("%v\n%s", err, out)
	}
}
