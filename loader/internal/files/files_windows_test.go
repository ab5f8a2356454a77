package files

import (
	"testing"
	"testing/fstest"
)

func TestANameInAFileSystemMayHaveBackslashes(t *testing.T) {
	tree, err := InFS(fstest.MapFS{"art/town/scene.gltf": {}, "art/wall.png": {}}, `art\town\scene.gltf`, `.\art`)
	if err != nil {
		t.Fatal(err)
	}
	for _, ref := range []string{"", "../wall.png"} {
		if _, err := tree.Open(ref); err != nil {
			t.Errorf("%q: %v", ref, err)
		}
	}
}
