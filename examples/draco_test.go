//go:build linux && cgo && draco

package examples

import (
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func init() { programTags = "draco" }

func TestViewersDrawDraco(t *testing.T) {
	testenv.Heavy(t)
	needViewers(t)
	compareViewers(t, testenv.Corpus(t, "scenes", "MorphPrimitivesTest", "MorphPrimitivesTest.gltf"))
}
