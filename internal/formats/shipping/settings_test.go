package shipping

import (
	"path/filepath"
	"testing"
)

func TestRelativeTakesOffOnlyTheFolder(t *testing.T) {
	dir := t.TempDir()
	const name = "art/scene.gltf#walls//../brick"
	inside, beside := dir+string(filepath.Separator)+name, dir+"2/"+name
	for _, c := range []struct{ workDir, path, want string }{
		{dir, inside, name},
		{dir, beside, beside},
		{dir, name, name},
		{"", inside, inside},
	} {
		if got := Relative(c.workDir, c.path); got != c.want {
			t.Errorf("%s in %q: got %s, want %s", c.path, c.workDir, got, c.want)
		}
	}
}
