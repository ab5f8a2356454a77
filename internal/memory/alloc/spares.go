package alloc

import "github.com/resmgr/resmgr/suballoc"

// spares keeps a borrower's small ranges as they were freed, for its next requests of just their sizes. That
// spares the merging and splitting, whose time goes to cache misses. To everything else those ranges are free.
type spares struct {
	count   int
	buckets *[1 << spareBits]spareBucket // nil until it is first needed
}

const (
	spareBits       = 8
	sparesPerBucket = 6
	largestSpare    = 32 << 10
)

type spareBucket struct {
	key    uint64
	count  int
	ranges [sparesPerBucket]spare
}

type spare struct {
	loan *Loan
	rng  suballoc.Range
}

func (s *spares) bucket(size uint64, shelf uint8) (b *spareBucket, key uint64) {
	key = size<<8 | uint64(shelf)
	return &s.buckets[key*0x9e3779b97f4a7c15>>(64-spareBits)], key
}

// TakeSpare returns a range that was freed to a shelf with this size, or a nil Loan. It needs the borrower's lock.
func (b *Borrower) TakeSpare(size, align uint64, shelf uint8) (*Loan, suballoc.Range) {
	s := &b.spares
	if size > largestSpare || s.count == 0 || align&(align-1) != 0 {
		return nil, suballoc.Range{}
	}
	bucket, key := s.bucket(size, shelf)
	if bucket.key != key || bucket.count == 0 {
		return nil, suballoc.Range{}
	}
	last := &bucket.ranges[bucket.count-1]
	if last.rng.Offset&(align-1) != 0 {
		return nil, suballoc.Range{}
	}
	bucket.count--
	s.count--
	last.loan.count(size)
	return last.loan, last.rng
}

// keep reports whether there was room for a range.
func (s *spares) keep(loan *Loan, r suballoc.Range, shelf uint8) bool {
	if s.buckets == nil {
		s.buckets = new([1 << spareBits]spareBucket)
	}
	bucket, key := s.bucket(r.Size, shelf)
	if bucket.count == sparesPerBucket || bucket.count > 0 && bucket.key != key {
		return false
	}
	bucket.key, bucket.ranges[bucket.count] = key, spare{loan, r}
	bucket.count++
	s.count++
	return true
}

// FreeSpares merges the spare ranges with their neighbours, and reports whether there were any. It needs the borrower's lock.
func (b *Borrower) FreeSpares() bool {
	s := &b.spares
	if s.count == 0 {
		return false
	}
	for i := range s.buckets {
		bucket := &s.buckets[i]
		for _, kept := range bucket.ranges[:bucket.count] {
			mustFree(kept.loan.ranges.Free(kept.rng))
		}
		*bucket = spareBucket{}
	}
	s.count = 0
	return true
}
