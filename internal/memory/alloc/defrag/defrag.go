// Package defrag decides which block to empty next, from plain figures.
//
// Emptying a block moves its ranges, largest first, into the holes of the
// fullest other blocks, and what does not fit there into a new block. That one
// is settled: it is packed as well as moving can pack it. Each step removes an
// unsettled block and adds none, so a quiet heap comes to rest.
package defrag

// Block is the use of one block.
type Block struct {
	Size, Used uint64
	Movable    uint64 // the part of Used that can be moved
	Settled    bool
}

// Victim returns the index of the block to empty, or -1 if none is worth it.
// Free memory is tolerated up to one block of blockSize and 2% of what is used.
func Victim(blocks []Block, blockSize uint64) int {
	var used, free, largest uint64
	for _, b := range blocks {
		used, free, largest = used+b.Used, free+b.Size-b.Used, max(largest, b.Size)
	}
	if free < min(blockSize, largest)+used/50 {
		return -1
	}
	victim, least := -1, 0.98
	for i, b := range blocks {
		if share := float64(b.Movable) / float64(b.Size); b.Movable > 0 && !b.Settled && share < least {
			victim, least = i, share
		}
	}
	return victim
}
