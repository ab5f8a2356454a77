package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/formats"
	"github.com/resmgr/resmgr/internal/formats/shipping"
)

// fewestForPattern is how many files a pattern must stand for. Fewer are clearer by name.
const fewestForPattern = 3

// selector picks files as a rule does. Its slots are joined by spaces.
type selector struct{ glob, slots string }

// selection finds the rules that turn a level's items into wanted.
type selection struct {
	*adviser
	wanted []item
	given  map[int]wish // by file, from a rule that will come later
}

// selectFiles writes a rule for each wish, with a pattern wherever that changes no file in another way than wanted.
// It works from the last rule to the first, so that a wide pattern may leave its exceptions to later rules.
func (a *adviser) selectFiles(wanted []item) (toml string) {
	var order []wish
	files := map[wish][]int{}
	for i, holder := range a.holders {
		if w := wanted[holder].wish; w != (wish{}) {
			order, files[w] = append(order, w), append(files[w], i)
		}
	}
	order = distinct(order)
	slices.Reverse(order)
	// A size also suits smaller files, and linear cannot be taken back, so those go last. Then the rarer wish is the exception.
	lasting := func(w wish) int {
		if w.maxSize != 0 || w.linear {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(order, func(x, y wish) int {
		return cmp.Or(cmp.Compare(lasting(x), lasting(y)), cmp.Compare(len(files[x]), len(files[y])))
	})
	s := selection{a, wanted, map[int]wish{}}
	for _, w := range order {
		toml = s.rulesFor(w, files[w]) + toml
	}
	return toml
}

func (s *selection) rulesFor(w wish, files []int) (toml string) {
	root, count := s.commonFolder(files), map[selector]int{}
	for _, i := range files {
		for _, c := range s.candidates(i, root) {
			count[c]++
		}
	}
	var slotSets []string
	globs := map[string][]string{}
	for _, i := range files {
		if _, done := s.given[i]; done {
			continue
		}
		chosen := selector{glob: s.literal(s.files[i].Name)}
		for _, c := range s.candidates(i, root) {
			if count[c] >= fewestForPattern && s.take(c, w) {
				chosen = c
				break
			}
			count[c] = 0 // so that it is tried once
		}
		s.given[i] = w
		slotSets, globs[chosen.slots] = append(slotSets, chosen.slots), append(globs[chosen.slots], chosen.glob)
	}
	for _, slots := range distinct(slotSets) {
		toml += w.toml(strings.Fields(slots), distinct(globs[slots])...)
	}
	return toml
}

// pathOf returns the glob for a file or, if it is a scene's image, for the scene.
func (s *selection) pathOf(file int) string {
	return s.literal(s.alone[file].source.Subject.Paths[0])
}

// commonFolder returns the start of a glob for the folder that holds all the files.
func (s *selection) commonFolder(files []int) string {
	root, _ := path.Split(s.pathOf(files[0]))
	flat := true
	for _, i := range files {
		dir, _ := path.Split(s.pathOf(i))
		for flat = flat && dir == root; !strings.HasPrefix(dir, root); {
			root, _ = path.Split(strings.TrimSuffix(root, "/"))
		}
	}
	if !flat && root != "" {
		return root + "**/"
	}
	return root
}

// candidates returns the patterns that a person might write for a file, the widest first.
func (s *selection) candidates(file int, root string) (all []selector) {
	var slots []string
	for _, key := range s.alone[file].source.Subject.Slots {
		known := slices.IndexFunc(formats.Slots, func(name string) bool { return formats.SlotKey(name) == key })
		if known < 0 {
			return nil
		}
		slots = append(slots, formats.Slots[known])
	}
	slices.Sort(slots)
	dir, name := path.Split(s.pathOf(file))
	ends := []string{"*" + path.Ext(name)}
	if at := strings.LastIndexAny(name, "_-"); at >= 0 {
		ends = append(ends, "*"+name[at:])
	}
	if len(slots) > 0 {
		all = append(all, selector{dir + name, strings.Join(slots, " ")})
	}
	for _, folder := range []string{root, dir} {
		for _, end := range ends {
			all = append(all, selector{folder + end, strings.Join(slots, " ")})
		}
	}
	return distinct(all)
}

// take gives a wish to the files that a selector picks, and reports true, if each then becomes what is wanted.
func (s *selection) take(c selector, w wish) bool {
	rule := w.rule()
	rule.Match, rule.Slots = []string{c.glob}, strings.Fields(c.slots)
	var picked []int
	for i, it := range s.alone {
		var matched [1]bool
		if shipping.Match([]budget.Rule{rule}, s.workDir, it.source.Subject, matched[:]); !matched[0] {
			continue
		}
		later, done := s.given[i]
		it.settings.Add(rule)
		if is, want := s.with(it, later), &s.wanted[s.holders[i]]; is.Format != want.Format || is.side() != want.side() {
			return false
		}
		if !done {
			picked = append(picked, i)
		}
	}
	for _, i := range picked {
		s.given[i] = w
	}
	return len(picked) > 0
}
