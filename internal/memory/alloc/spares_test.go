package alloc

import (
	"testing"

	"github.com/resmgr/resmgr/suballoc"
)

func TestASpareServesOnlyItsOwnSizeShelfAndAlignment(t *testing.T) {
	const size, shelf = 48, 3
	var b Borrower
	loan, freed := new(Loan), suballoc.Range{Offset: 80, Size: size}
	if !b.spares.keep(loan, freed, shelf) {
		t.Fatal("the first range was not kept")
	}
	// There are far more of these than buckets, so many share the range's.
	for other := range uint64(largestSpare) {
		for otherShelf := range uint8(8) {
			if other == size && otherShelf == shelf {
				continue
			}
			if got, r := b.TakeSpare(other, 1, otherShelf); got != nil {
				t.Fatalf("%d bytes of shelf %d got %+v", other, otherShelf, r)
			}
		}
	}
	for _, align := range []uint64{32, 48} {
		if got, r := b.TakeSpare(size, align, shelf); got != nil {
			t.Fatalf("an alignment of %d got %+v", align, r)
		}
	}
	if got, r := b.TakeSpare(size, 16, shelf); got != loan || r != freed {
		t.Errorf("got %+v, want %+v", r, freed)
	}
	if got, _ := b.TakeSpare(size, 16, shelf); got != nil {
		t.Error("the range was given twice")
	}
}
