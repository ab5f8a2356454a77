package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/internal/record/digest"
	"github.com/resmgr/resmgr/loader"
)

// part is a resource of an asset, and what is known of its content.
type part struct {
	*loader.Part
	*content
	shipping  *shipping.Source
	fallbacks []part
}

// content is shared by the parts that read one image file in one way, so it is hashed once.
type content struct {
	source         *loader.Part
	sample, digest hash
	asData         *content // the same picture in a data slot, if there is one
}

type hash struct {
	digest.Sums
	tried bool
	err   error
}

type contentKey struct {
	id     string
	linear bool
}

func (c *checker) partsOf(a *asset, all []loader.Part) (parts []part) {
	for i := range all {
		parts = append(parts, part{&all[i], c.contentOf(a, &all[i]), sourceOf(&all[i]), c.partsOf(a, all[i].Fallbacks)})
	}
	return parts
}

// sourceOf also describes a part that was sized from a foreign header.
func sourceOf(p *loader.Part) *shipping.Source {
	if s := shipping.Of(p); s != nil {
		return s
	}
	return &shipping.Source{
		TextureDesc: p.TextureDesc, Picture: p.FileFormat == "", Linear: p.Linear,
		Subject: shipping.Subject{Paths: []string{p.File}, Name: p.Name},
	}
}

func (c *checker) contentOf(a *asset, p *loader.Part) *content {
	key := contentKey{a.id, p.Linear}
	if p.File != filepath.ToSlash(a.path) {
		key.id = identity(p.File)
	} else if p.Name != p.File {
		key.id += strings.TrimSuffix(strings.TrimPrefix(p.Name, p.File), " (linear)")
	}
	if c.contents[key] == nil {
		c.contents[key] = &content{source: p}
	}
	if colour := c.contents[contentKey{key.id, false}]; colour != nil {
		colour.asData = c.contents[contentKey{key.id, true}]
	}
	return c.contents[key]
}

// class is equal for equal content, among parts that have been compared.
type class struct {
	alone *content // if it needed no digest to be told from the rest
	sum   [16]byte
}

func (c *content) class() class {
	if !c.digest.tried || c.digest.err != nil {
		return class{alone: c}
	}
	return class{sum: c.digest.All}
}

// compare reads as little as will tell which parts are equal: nothing of one
// whose size is its own, a sample where that needs no decode, and all of it only
// while another is still like it. An asset whose content proves bad gets its error.
func (c *checker) compare(assets []*asset) {
	type likeness struct {
		size     uint64
		encoding string
		sample   [16]byte
	}
	bySize := func(c *content) likeness { return likeness{size: c.source.Size, encoding: c.source.Encoding} }
	var all []*content
	for _, a := range assets {
		if a.foreign != nil {
			continue // nothing can read its content
		}
		for _, p := range a.parts {
			for _, r := range c.rules {
				all = append(all, r.choose(p).content)
			}
		}
	}
	all = colliding(distinct(all), bySize)
	c.parallel("Comparing samples", len(all), func(int) uint64 { return 0 }, func(i int) { all[i].sample.take(digest.Of(all[i].source).Sample) })

	// One that has no sample may equal any other of its size.
	unsampled := map[likeness]bool{}
	for _, x := range all {
		if x.sample.err != nil {
			unsampled[bySize(x)] = true
		}
	}
	all = colliding(all, func(x *content) likeness {
		l := bySize(x)
		if !unsampled[l] {
			l.sample = x.sample.All
		}
		return l
	})
	all = slices.DeleteFunc(all, func(x *content) bool { return x.digest.tried })
	c.parallel("Comparing content", len(all), func(i int) uint64 { return digest.Of(all[i].source).Footprint }, func(i int) { all[i].digest.take(digest.Of(all[i].source).Whole) })

	for _, a := range assets {
		for _, p := range a.parts {
			for _, r := range c.rules {
				a.err = cmp.Or(a.err, r.choose(p).digest.err)
			}
		}
	}
}

func (h *hash) take(read func() (digest.Sums, error)) {
	if !h.tried {
		h.Sums, h.err = read()
		h.tried = true
	}
}

// colliding keeps, in place, the elements whose key another has too.
func colliding[K comparable](all []*content, key func(*content) K) []*content {
	count := map[K]int{}
	for _, x := range all {
		count[key(x)]++
	}
	return slices.DeleteFunc(all, func(x *content) bool { return count[key(x)] < 2 })
}
