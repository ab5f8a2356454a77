package report

import (
	"strconv"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// Scene is the sum of one glTF file's resources. A resource that several scenes share
// counts in full in each of them, so the scenes may add up to more than is held.
type Scene struct {
	Path      string `json:"path"`
	Resources int    `json:"resources"`
	Bytes     uint64 `json:"bytes"` // Textures and Geometry
	Textures  uint64 `json:"textures"`
	Geometry  uint64 `json:"geometry"`
	// Own is the part of Bytes that no other scene or image shares, which is what leaving the scene out would save.
	Own uint64 `json:"own"`
}

func (s *Snapshot) sceneText(most int) string {
	rows := [][]string{{"size", "textures", "geometry", "own", "resources", "path"}}
	note := ""
	for _, c := range largestFirst(s.Scenes, func(c Scene) uint64 { return c.Bytes })[:min(len(s.Scenes), most)] {
		rows = append(rows, []string{
			bytesize.Format(c.Bytes), bytesize.Format(c.Textures), bytesize.Format(c.Geometry), bytesize.Format(c.Own), strconv.Itoa(c.Resources), text.Name(c.Path),
		})
		if c.Own != c.Bytes {
			note = "  What is shared counts in each scene that uses it, and is no scene's own\n"
		}
	}
	return section("Scenes", "rrrrrl", rows) + text.More(len(s.Scenes)-most) + note
}
