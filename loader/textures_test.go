package loader

import (
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/fstest"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/testdev"
	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/fixture"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

func TestDecodingKeepsToItsWindowAndOrder(t *testing.T) {
	fsys := fstest.MapFS{}
	var images []gltf.Image
	for i := range 12 {
		name, data := fmt.Sprint(i), fixture.PNG(fixture.Noise(64, 64, byte(i)))
		fsys[name] = &fstest.MapFile{Data: data}
		images = append(images, gltf.Image{Name: name, Span: gltf.Span{Path: name, Length: int64(len(data))}})
	}
	// Each image has a footprint of about 60,000 bytes.
	for limit, want := range map[int64]int{1: 1, 200_000: 3, decodeWindow: len(images) - 1} {
		m, err := resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{})
		tree, treeErr := files.InFS(fsys, "scene", "")
		if err := errors.Join(err, treeErr); err != nil {
			t.Fatal(err)
		}
		r := tree.NewReader()
		j := &job{Asset: &Asset{m: m}, name: "scene", tree: tree}
		most := 0
		j.store = gltf.NewStore(func(path string) (*io.SectionReader, error) {
			most = max(most, len(r.Paths)-len(j.Textures))
			return r.Open(path)
		})
		if err := j.addTextures(images, limit); err != nil || most != want || len(j.Textures) != len(images) {
			t.Errorf("limit %d: %d textures, %d at once, want %d at once: %v", limit, len(j.Textures), most, want, err)
		}
		for i, tex := range j.Textures {
			if tex.Name != fmt.Sprint("scene#", i) {
				t.Errorf("limit %d: texture %d is %q", limit, i, tex.Name)
			}
		}
		r.Close()
		if err := errors.Join(j.Release(), m.Close()); err != nil {
			t.Error(err)
		}
	}
}
