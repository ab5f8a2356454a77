package suballoc

// Stats describes a block at one moment. Sizes are bytes, and Used plus Free
// is Size.
type Stats struct {
	Size        uint64
	Used        uint64 // live ranges, with the waste that they hold
	Free        uint64
	LargestFree uint64 // the largest request of alignment 1 that would succeed
	Allocations int
	FreeRanges  int
}

// Fragmentation is the share of free bytes that lie outside the largest free
// range: 0 when they are in one piece or there are none, and near 1 when they
// are scattered.
func (s Stats) Fragmentation() float64 {
	if s.Free == 0 {
		return 0
	}
	return 1 - float64(s.LargestFree)/float64(s.Free)
}
