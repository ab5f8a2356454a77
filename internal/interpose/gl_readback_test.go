//go:build linux && (amd64 || arm64)

package interpose_test

import (
	"testing"

	"github.com/resmgr/resmgr/internal/interpose"
)

func TestGLReadBack(t *testing.T) {
	s := plain.glScene(t, interpose.Options{}, "fetch").ok(t)
	const picture, mesh, window = (64 + 16 + 1) << 10, 4 << 10, 768
	if s.Transfers.ReadBack != picture+mesh+window || rowOf(t, s, "picture").ReadBack != picture || rowOf(t, s, "mesh").ReadBack != mesh {
		t.Error(text(t, s))
	}
}
