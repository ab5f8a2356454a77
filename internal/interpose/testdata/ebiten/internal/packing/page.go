// Package packing has a function with a frame of more than 128 bytes, and so with a longer prologue.
package packing

type Page struct{ Area int }

//go:noinline
func (p *Page) Alloc(width, height int) {
	var rows [40]int
	for i := range rows {
		rows[i] = product(width, height+i)
		p.Area += product(rows[i/2], i) - product(i, rows[i/2])
	}
	p.Area += rows[0]
}

//go:noinline
func product(a, b int) int { return a * b }
