//go:build linux && cgo

package examples

import (
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// gltfpack undoes its quantisation by nodes, by texture transforms and, for the fox, by the matrices of a skin.
func TestPackedScenesLookLikeTheirOriginals(t *testing.T) {
	testenv.Heavy(t)
	needViewers(t)
	for _, name := range []string{"Fox/Fox.glb", "Box With Spaces/Box With Spaces.gltf"} {
		scene := testenv.Corpus(t, "scenes", name)
		original, packed := screenshot(t, "viewer-gl", scene), testenv.Packed(t, scene)
		for _, program := range []string{"viewer-gl", "viewer-vk"} {
			t.Run(name+" in "+program, func(t *testing.T) { comparePictures(t, original, screenshot(t, program, packed)) })
		}
	}
}

func TestViewersDrawBasis(t *testing.T) {
	testenv.Heavy(t)
	needViewers(t)
	compareViewers(t, testenv.Corpus(t, "scenes", "StainedGlassLamp", "StainedGlassLamp.gltf"))
}
