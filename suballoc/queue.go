package suballoc

// A queue holds ranges in the order of their allocation. They are numbered
// from first up to end, modulo 2^32, and keep their numbers as it grows.
type queue struct {
	records    []record // a power of two of them
	first, end uint32
}

type record struct {
	offset, size uint64
	generation   uint32
	live         bool
}

const maxRecords = 1 << 30

func (q *queue) len() uint32         { return q.end - q.first }
func (q *queue) at(i uint32) *record { return &q.records[int(i)&(len(q.records)-1)] }
func (q *queue) oldest() *record     { return q.at(q.first) }
func (q *queue) newest() *record     { return q.at(q.end - 1) }

func (q *queue) push(offset, size uint64, generation uint32) Range {
	if int(q.len()) == len(q.records) {
		q.grow()
	}
	i := q.end
	q.end++
	*q.at(i) = record{offset, size, generation, true}
	return Range{Offset: offset, Size: size, index: i, generation: generation}
}

func (q *queue) grow() {
	old := *q
	q.records = make([]record, max(2*len(old.records), 16))
	for i := q.first; i != q.end; i++ {
		*q.at(i) = *old.at(i)
	}
}

// free reports whether r is live in q. If so it marks r, and drops the newest
// records until one is live.
func (q *queue) free(r Range) bool {
	if r.index-q.first >= q.len() || *q.at(r.index) != (record{r.Offset, r.Size, r.generation, true}) {
		return false
	}
	q.at(r.index).live = false
	for q.len() > 0 && !q.newest().live {
		q.end--
	}
	return true
}

// dropOldest drops the oldest records until one is live.
func (q *queue) dropOldest() {
	for q.len() > 0 && !q.oldest().live {
		q.first++
	}
}
