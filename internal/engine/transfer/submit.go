package transfer

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
)

// maxOps bounds the writes in one submit to the driver, and with them the scratch memory that the driver keeps.
const maxOps = 1024

// One submit takes one of so many parts of the bounce ring. An upload fills a part while the device
// reads the one before, and with a third there is room for both wherever that one lies.
const uploadParts, readParts = 3, 2

// Submit sends every committed write and then the extra operations. It may unlock.
// It returns the serial that follows them all, and is for the render thread.
// If it fails, the writes that were not sent stay for the next.
func (q *Queue) Submit(extra ...driver.Op) (uint64, error) {
	q.outbox = append(q.outbox, q.committed...)
	clear(q.committed)
	q.committed = q.committed[:0]
	if err := q.awaitAcquired(); err != nil {
		return q.serial, err
	}

	q.mu.Unlock()
	sent, err := q.send(extra)
	q.mu.Lock()

	for i := range q.outbox[:sent] {
		j := &q.outbox[i]
		q.CountUpload(uint64(len(j.payload.Bytes)), j.redundant)
		q.spend(j.payload, q.serial)
	}
	q.outbox = slices.Delete(q.outbox, 0, sent)
	q.frameJobs += sent
	if err == nil {
		q.CaughtUp()
	}
	return q.serial, err
}

// EndFrame closes the count of one frame's uploads.
func (q *Queue) EndFrame() {
	t := &q.Totals
	t.LastFrame, q.frameStart = t.Uploaded-q.frameStart, t.Uploaded
	t.PeakFrame = max(t.PeakFrame, t.LastFrame)
	q.trim()
}

// CountUpload adds to the totals.
func (q *Queue) CountUpload(size uint64, redundant bool) {
	if q.Totals.Uploaded += size; redundant {
		q.Totals.Redundant += size
	}
}

// send returns how many jobs of the outbox reached the driver whole. Sending a
// part of a job twice does no harm.
func (q *Queue) send(extra []driver.Op) (sent int, err error) {
	for i := range q.outbox {
		before := q.serial
		err = q.record(&q.outbox[i])
		if q.serial != before {
			sent = i
		}
		if err != nil {
			return sent, err
		}
	}
	q.ops = append(q.ops, extra...)
	if err = q.flush(); err != nil {
		return sent, err
	}
	return len(q.outbox), nil
}

// flush submits the operations recorded so far.
func (q *Queue) flush() error {
	serial, err := q.drv.Submit(q.ops)
	q.ops, q.bounced = q.ops[:0], 0
	q.bounce.ReleaseHeld(serial)
	if err == nil {
		q.serial = serial
	}
	return err
}

func (q *Queue) record(j *job) error {
	if len(q.ops) >= maxOps {
		if err := q.flush(); err != nil {
			return err
		}
	}
	op := j.op
	if j.upload != nil && j.upload.filled {
		return nil
	}
	if j.payload.Bytes == nil {
		q.ops = append(q.ops, op)
		return nil
	}
	op.Src = q.staging
	for done, total := uint64(0), uint64(len(j.payload.Bytes)); done < total; done += op.Size {
		if op.Size = total; op.Kind == driver.OpUpload {
			if done > 0 {
				op.Region = op.Spec.After(op.Region)
			}
			op.Size = op.Region.Size(op.Spec.Format)
		}
		if j.payload.ticket != 0 {
			op.SrcOffset = j.payload.offset + done
			q.ops = append(q.ops, op)
		} else if err := q.bounceUp(op, j.payload.Bytes[done:done+op.Size]); err != nil {
			return err
		}
	}
	return nil
}

// bounceUp records a write from RAM, piece by piece.
func (q *Queue) bounceUp(whole driver.Op, data []byte) error {
	for done := uint64(0); done < whole.Size; {
		op, offset, err := q.bouncePiece(&whole, done, uploadParts)
		if err != nil {
			return err
		}
		copy(q.mapped[offset:], data[done:done+op.Size])
		if op.SrcOffset = offset; op.Kind == driver.OpCopy {
			op.DstOffset += done
		}
		q.ops = append(q.ops, op)
		done += op.Size
	}
	return nil
}

// bouncePiece cuts the next piece from an operation, and reserves its place in
// the bounce ring, waiting for the device if that is full. A submit takes at most
// one of so many parts of the ring.
func (q *Queue) bouncePiece(whole *driver.Op, done, parts uint64) (op driver.Op, offset uint64, err error) {
	most := q.bounce.Size()/parts - stagingAlign
	limit := most
	if q.grain != nil && whole.Kind == driver.OpUpload {
		limit = pieceLimit(whole.Region, whole.Spec.Format, most, q.grain)
	}
	op = cutPiece(whole, done, limit)
	if q.bounced+op.Size > most {
		if err := q.flush(); err != nil {
			return op, 0, err
		}
	}
	for {
		if offset, t := q.bounce.Reserve(op.Size, stagingAlign); t != 0 {
			q.bounced += op.Size
			return op, offset, nil
		}
		if len(q.ops) > 0 {
			if err := q.flush(); err != nil {
				return op, 0, err
			}
		}
		oldest := q.bounce.NextDue()
		if oldest != 0 {
			if err := q.drv.Wait(oldest, q.timeout); err != nil {
				return op, 0, err
			}
		}
		q.bounce.Reclaim(oldest)
	}
}

// Read runs an OpCopy or OpDownload of whole.Size bytes, whose Dst is left open. It may unlock.
// It passes the bytes to sink piece by piece, without the lock. It is for the render thread, and waits for the device.
func (q *Queue) Read(whole driver.Op, sink func(piece []byte, offset uint64)) error {
	q.mu.Unlock()
	err := q.bounceDown(whole, sink)
	q.mu.Lock()
	if err == nil {
		q.Totals.ReadBack += whole.Size
	}
	return err
}

func (q *Queue) bounceDown(whole driver.Op, sink func([]byte, uint64)) error {
	for done := uint64(0); done < whole.Size; {
		op, piece, err := q.readPiece(&whole, done)
		if err != nil {
			return err
		}
		if op.Kind == driver.OpCopy {
			op.SrcOffset += done
		}
		q.ops = append(q.ops, op)
		if err := q.flush(); err != nil {
			return err
		}
		if err := q.drv.Wait(q.serial, q.timeout); err != nil {
			return err
		}
		if q.Readback.Mapped != nil {
			if err := q.Readback.Invalidate(op.Size); err != nil {
				return err
			}
		}
		sink(piece, done)
		q.bounce.Reclaim(q.serial)
		done += op.Size
	}
	return nil
}

// readPiece cuts the next piece from a read, and returns where its bytes will arrive.
func (q *Queue) readPiece(whole *driver.Op, done uint64) (op driver.Op, piece []byte, err error) {
	if to := &q.Readback; to.Mapped != nil {
		op = cutPiece(whole, done, uint64(len(to.Mapped)))
		op.Dst, op.DstOffset = to.Object, 0
		return op, to.Mapped[:op.Size], nil
	}
	op, offset, err := q.bouncePiece(whole, done, readParts)
	op.Dst, op.DstOffset = q.staging, offset
	return op, q.mapped[offset : offset+op.Size], err
}
