package trace

import "github.com/resmgr/resmgr/report"

// BlockState is a block, and what it adds to its heap's figures. One whose Size is 0 has been freed.
type BlockState struct {
	report.Block
	Taken       uint64 // its part of the heap's Used
	LargestFree uint64
}

// Block writes one.
func (w *Writer) Block(b *BlockState) {
	fields := numbers(w.begin(Block, b.ID), uint64(b.Heap), b.Size, b.Used, b.Taken, b.LargestFree, bit(b.Dedicated, 0))
	w.endLater(text(fields, b.Pool))
}

// Charged writes one.
func (w *Writer) Charged(vram, ram uint64) { w.endLater(numbers(w.begin(Charged, 0), vram, ram)) }

func (r *Reader) block(id uint32) BlockState {
	b := BlockState{Block: report.Block{ID: id, Heap: int(r.small()), Size: r.number(), Used: r.number()}}
	b.Taken, b.LargestFree, b.Dedicated, b.Pool = r.number(), r.number(), r.number() != 0, r.text()
	return b
}
