package check

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/report"
)

// standing is what a view makes of a file.
type standing int

const (
	ignored standing = iota // by a rule
	skipped                 // it is no asset
	unread                  // it is an asset that could be neither read nor sized
	used                    // it counts as part of a scene
	own                     // it counts, or fails, in its own right
)

// view is a level as one profile sees it.
type view struct {
	*rules
	assets    []*asset // those that count: scenes and then images, each in sorted order
	failed    []error
	unread    []report.Unread
	standings map[*asset]standing
}

func newView(r *rules, all []*asset) *view {
	v := &view{rules: r, standings: map[*asset]standing{}}
	inScene := map[string]bool{}
	for _, a := range all {
		if a.err == nil && len(a.uses) > 0 && !r.of(a.path).Ignore {
			for _, id := range a.uses {
				inScene[id] = id != a.id
			}
		}
	}
	var images []*asset
	for _, a := range all {
		s := own
		switch {
		case inScene[a.id]:
			s = used
		case r.of(a.path).Ignore:
			s = ignored
		case a.other():
			s = skipped
		case errors.Is(a.err, loader.ErrNotAsset):
			s, v.unread = unread, append(v.unread, a.unread())
		case a.err != nil:
			v.failed = append(v.failed, a.err)
		case a.scene():
			v.assets = append(v.assets, a)
		default:
			images = append(images, a)
		}
		v.standings[a] = s
	}
	v.assets = append(v.assets, images...)
	return v
}

// mark makes the view's standings count in the Result.
func (v *view) mark() {
	for a, s := range v.standings {
		a.standing = max(a.standing, s)
	}
	v.standings = nil
}

// inventory is the resources of a view, with equal ones shared as a Manager would share them.
type inventory struct {
	items   []item
	files   []report.File
	loads   []load
	holders []int  // for each of files, its item
	alone   []item // for each of files, what it would be if it were not shared
	// copies has the items by their bytes.
	copies map[shareKey][]int
}

func (v *view) inventory() *inventory {
	inv, holders := &inventory{copies: map[shareKey][]int{}}, map[shareKey]int{}
	for _, a := range v.assets {
		l := load{path: filepath.ToSlash(a.path), scene: a.scene()}
		for _, p := range a.parts {
			s := v.ship(p)
			p = s.part
			desc, computedFrom := s.plan.TextureDesc, s.computedFrom()
			it := item{TextureDesc: desc, source: p.shipping, settings: s.settings, picture: p.shipping.Picture, dropped: s.plan.Dropped}
			if desc.Format == 0 {
				it.bufferSize = p.Size
			}
			key := s.shareKey()
			holder, shared := holders[key]
			if !shared {
				holder, holders[key] = len(inv.items), len(inv.items)
				same := s.bytesKey()
				inv.items, inv.copies[same] = append(inv.items, it), append(inv.copies[same], holder)
			}
			held := &inv.items[holder]
			held.picture = held.picture && it.picture
			f := describe(&it, p.Part)
			f.Resource, f.Computed, f.ComputedFrom, f.Verified = held.Name, computedFrom != "", computedFrom, slices.Contains(a.verified, it.Name)
			inv.files, l.items = append(inv.files, f), append(l.items, holder)
			inv.holders, inv.alone = append(inv.holders, holder), append(inv.alone, it)
		}
		inv.loads = append(inv.loads, l)
	}
	return inv
}

func describe(it *item, p *loader.Part) report.File {
	f := report.File{
		Name: it.Name, Path: p.File, Kind: report.Buffer, Category: it.Category, ContentBytes: it.size(),
		Container: p.Container, FileFormat: p.FileFormat, FileLevels: p.FileLevels, PayloadBytes: p.Payload,
	}
	if it.texture() {
		f.Kind, f.Format, f.Faces = report.Texture, it.Format.String(), faces(it.TextureDesc)
		f.Width, f.Height, f.Depth, f.Layers, f.Levels = it.Width, it.Height, it.Depth, it.Layers, it.Levels
	}
	return f
}

// annotate adds to the report of the items what only the files can tell.
func (inv *inventory) annotate(s *report.Snapshot) {
	rows := map[string]*report.Resource{}
	for i := range s.Resources {
		rows[s.Resources[i].Name], s.Resources[i].Aliases = &s.Resources[i], []string{}
	}
	for _, f := range inv.files {
		r := rows[f.Resource]
		if r.Computed = f.Computed; f.Name != f.Resource {
			r.Aliases = append(r.Aliases, f.Name)
		}
	}
	for _, copies := range slices.SortedFunc(maps.Values(inv.copies), slices.Compare) {
		d := report.Duplicate{Kind: report.SameContent, Copies: len(copies), Shared: len(copies) == 1}
		for _, i := range copies {
			r := rows[inv.items[i].Name]
			d.Names, d.Bytes = append(append(d.Names, r.Name), r.Aliases...), max(d.Bytes, r.Bytes)
		}
		if len(d.Names) > 1 {
			s.Duplicates = append(s.Duplicates, d)
		}
	}
	slices.SortStableFunc(s.Duplicates, func(a, b report.Duplicate) int {
		return cmp.Compare(b.Bytes*uint64(b.Copies), a.Bytes*uint64(a.Copies))
	})
	s.Files, s.Scenes = inv.files, inv.scenes(rows)
}
