package check

import (
	"cmp"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// item is a resource without its content. One that is shared stands once.
type item struct {
	resmgr.TextureDesc        // of a buffer, only the name and category
	bufferSize         uint64 // zero for a texture
	repeats            string // an earlier item that has the same content, and is not shared

	// What advice has done to it.
	dropped int
	gone    bool
}

func (it *item) texture() bool { return it.bufferSize == 0 }

func (it *item) side() int { return max(it.Width, it.Height) }

// size returns the bytes of its content.
func (it *item) size() uint64 {
	switch {
	case it.gone:
		return 0
	case !it.texture():
		return it.bufferSize
	}
	layers := it.Layers
	if it.Cube {
		layers *= 6
	}
	size, _ := it.Format.TextureSize(it.Width, it.Height, it.Depth, layers, it.Levels) // it has been made, so it has a size
	return size
}

func (it *item) create(m *resmgr.Manager) (resmgr.Resource, error) {
	if it.texture() {
		return m.NewTexture(it.TextureDesc, nil)
	}
	return m.NewBuffer(resmgr.BufferDesc{Name: it.Name, Category: it.Category, Size: it.bufferSize, Usage: resmgr.Vertex | resmgr.Index}, nil)
}

// inventory lists the resources of a snapshot that the assets hold, in the order in which they were made.
func inventory(s *report.Snapshot, assets []*loader.Asset) ([]item, error) {
	order := map[string]int{}
	for _, a := range assets {
		for _, b := range a.Buffers {
			order[b.Name] = len(order)
		}
		for _, t := range a.Textures {
			order[t.Name] = len(order)
		}
	}
	var items []item
	for _, r := range s.Resources {
		names := append([]string{r.Name}, r.Aliases...)
		i := slices.IndexFunc(names, func(name string) bool { _, held := order[name]; return held })
		if i < 0 {
			continue
		}
		it := item{TextureDesc: resmgr.TextureDesc{
			Name: names[i], Category: r.Category, Width: r.Width, Height: r.Height, Depth: r.Depth,
			Layers: r.Layers, Levels: r.Levels, Cube: r.Faces == 6,
		}}
		var err error
		if r.Kind != report.Texture {
			it.bufferSize = r.ContentBytes
		} else if it.Format, err = pixel.ParseFormat(r.Format); err != nil {
			return nil, err
		}
		items = append(items, it)
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(order[a.Name], order[b.Name]) })
	markRepeats(items, s.Duplicates)
	return items, nil
}

func markRepeats(items []item, duplicates []report.Duplicate) {
	group := map[string]*string{} // by name, the first item of equal content
	for _, d := range duplicates {
		if d.Kind == report.SameContent && !d.Shared {
			first := new(string)
			for _, name := range d.Names {
				group[name] = first
			}
		}
	}
	for i := range items {
		if first := group[items[i].Name]; first != nil {
			items[i].repeats, *first = *first, cmp.Or(*first, items[i].Name)
		}
	}
}
