// Package paged is a sparse array of pages that any goroutine can read without a lock.
package paged

import "sync/atomic"

// Directory maps numbers to pages. The zero value is empty. Its owner's lock guards Set.
type Directory[Page any] struct {
	pages atomic.Pointer[[]atomic.Pointer[Page]]
}

func (d *Directory[Page]) list() []atomic.Pointer[Page] {
	if pages := d.pages.Load(); pages != nil {
		return *pages
	}
	return nil
}

// Get returns the page with a number, or nil.
func (d *Directory[Page]) Get(number uint32) *Page {
	if pages := d.pages.Load(); pages != nil && uint(number) < uint(len(*pages)) {
		return (*pages)[number].Load()
	}
	return nil
}

// Set puts a page, or nil, under a number.
func (d *Directory[Page]) Set(number uint32, page *Page) {
	pages := d.list()
	if int(number) >= len(pages) {
		larger := make([]atomic.Pointer[Page], 2*int(number)+1)
		for i := range pages {
			larger[i].Store(pages[i].Load())
		}
		pages = larger
		d.pages.Store(&larger)
	}
	pages[number].Store(page)
}

// All yields the pages and their numbers.
func (d *Directory[Page]) All(yield func(uint32, *Page) bool) {
	pages := d.list()
	for i := range pages {
		if page := pages[i].Load(); page != nil && !yield(uint32(i), page) {
			return
		}
	}
}
