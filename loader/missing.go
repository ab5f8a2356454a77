package loader

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/sniff"
)

// withOtherMissing adds the scene's other missing files to the error about the
// first. Parsing stops at a missing file, so it is repeated with blanks in their place.
func (r *reading) withOtherMissing(first error) error {
	var paths []string
	missing := map[string]error{}
	store := gltf.NewStore(func(path string) (*io.SectionReader, error) {
		if missing[path] == nil {
			file, err := r.files.Open(path)
			if path == "" || !errors.Is(err, fs.ErrNotExist) {
				return file, err
			}
			paths, missing[path] = append(paths, path), err
		}
		return io.NewSectionReader(blank{}, 0, blankSize), nil
	})
	store.Codecs = r.store.Codecs
	spare := map[string]bool{}
	if scene, err := gltf.Parse(store); err == nil {
		spare = spareImages(scene, missing)
	}
	var others strings.Builder
	told := first.Error()
	for _, path := range paths {
		if !spare[path] && !strings.Contains(told, "uri "+strconv.Quote(path)) {
			fmt.Fprintf(&others, "; %q: %v", path, missing[path])
		}
	}
	return fmt.Errorf("%w%s", first, &others)
}

// spareImages tells, for each image's path, whether all textures that name it have a file that is there.
func spareImages(scene *gltf.Scene, missing map[string]error) map[string]bool {
	spare := map[string]bool{}
	for _, image := range scene.Images {
		all := choices(image)
		served := slices.ContainsFunc(all, func(c gltf.Image) bool { return missing[c.Span.Path] == nil })
		for _, c := range all {
			if was, seen := spare[c.Span.Path]; !c.Embedded && (was || !seen) {
				spare[c.Span.Path] = served
			}
		}
	}
	return spare
}

// blankSize is more than a scene's buffer is likely to declare.
const blankSize = 1 << 30

// blank stands in for a missing file. It gives only a head, so that nothing is computed from it.
type blank struct{}

func (blank) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > sniff.HeadSize {
		return 0, fs.ErrNotExist
	}
	clear(p)
	return len(p), nil
}
