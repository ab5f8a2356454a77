package check

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// scenes sums each scene's resources, which rows has by name.
func (inv *inventory) scenes(rows map[string]*report.Resource) (all []report.Scene) {
	users := make([]int, len(inv.items))
	for _, l := range inv.loads {
		for _, i := range distinct(slices.Clone(l.items)) {
			users[i]++
		}
	}
	for _, l := range inv.loads {
		if !l.scene {
			continue
		}
		scene := report.Scene{Path: l.path}
		for _, i := range distinct(slices.Clone(l.items)) {
			bytes := rows[inv.items[i].Name].Bytes
			scene.Resources, scene.Bytes = scene.Resources+1, scene.Bytes+bytes
			if inv.items[i].texture() {
				scene.Textures += bytes
			} else {
				scene.Geometry += bytes
			}
			if users[i] == 1 {
				scene.Own += bytes
			}
		}
		all = append(all, scene)
	}
	slices.SortStableFunc(all, func(a, b report.Scene) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return all
}
