package transfer

import (
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/transfer/ring"
	"github.com/resmgr/resmgr/internal/memory/timeline"
)

// An upload gives a new object its first content apart from the main queue, on a device that has driver.Uploaders.
// In the object's List it stands first, as an OpAcquire. Until that is committed, the main queue
// knows nothing of it. Later writes stay on the main queue, since they must come between the program's submits.
type upload struct {
	target  driver.Object
	spec    driver.Spec
	payload Payload
	number  uint64 // in the order of starting
	filled  bool   // it goes through the Filler, and not the transfer queue

	stage      stage
	serial     uint64         // of the transfer queue, once it is sent
	forsakenIn timeline.Epoch // in which its target was given up, if it was
}

type stage uint8

const (
	waiting stage = iota
	taken         // the uploader is copying and submitting it
	sent          // the main queue can be made to wait for it
	done
)

// UseUploaders has first contents go through a device's Uploaders. It comes before any other call.
func (q *Queue) UseUploaders(with driver.Uploaders) {
	if with.Queue == nil && with.Filler == nil {
		return
	}
	q.uploader = &uploader{q: q, filler: with.Filler}
	if with.Queue != nil {
		size := uint64(len(q.mapped))
		middle := size/2 + size/4
		q.bounce = ring.New(size/2, middle)
		q.uploader.side = Queue{drv: with.Queue, grain: &with.Grain, timeout: q.timeout, staging: q.staging, mapped: q.mapped, bounce: ring.New(middle, size)}
	}
}

// Upload arranges to give an object that has had no operation the content of a write, and adds that to
// its empty list. filled says that the device's Filler takes it. If it reports false, the write is still the caller's.
func (q *Queue) Upload(l *List, w *Write, target driver.Object, spec *driver.Spec, filled bool) bool {
	u := q.uploader
	if u == nil || u.closing || w.Payload.Bytes == nil || w.Offset != 0 {
		return false
	}
	if target.Texture && w.Region != spec.Level(0) || !filled && !u.side.canSend(w.Payload, spec) {
		return false
	}
	up := &upload{target: target, spec: *spec, payload: w.Payload, filled: filled}
	q.CountUpload(uint64(len(w.Payload.Bytes)), w.Redundant)
	q.Append(l, Write{Kind: driver.OpAcquire, upload: up})
	u.add(up)
	return true
}

// Divert is Upload for the content at the start of a list, if there is any.
func (q *Queue) Divert(l *List, target driver.Object, spec *driver.Spec, filled bool) {
	at, replaced := l.first, 1
	if at != 0 && q.nodes[at].Kind == driver.OpInit {
		at, replaced = q.nodes[at].next, 2
	}
	var started List
	if content := q.nodes[at].Write; !q.Upload(&started, &content, target, spec, filled) {
		return
	}
	for range replaced {
		q.pop(l)
	}
	q.Splice(&started, l)
	*l = started
}

// StartUploads has a goroutine carry out the uploads, unless it has failed. A wait for one does so too.
func (q *Queue) StartUploads() {
	if u := q.uploader; u != nil && u.err == nil {
		u.run()
	}
}

// canSend reports whether the transfer queue, if there is one, can take a payload.
func (q *Queue) canSend(p Payload, spec *driver.Spec) bool {
	switch {
	case q.drv == nil || spec.DepthOrStencil():
		return false
	case *q.grain == driver.Grain{} && spec.Layers > 1: // validation takes layers for depth there, and so refuses any copy
		return false
	case spec.Shape == driver.Buffer || p.Staged():
		return true
	}
	for _, level := range spec.LevelsIn(uint64(len(p.Bytes))) {
		if pieceLimit(level, spec.Format, q.bounce.Size()/uploadParts-stagingAlign, q.grain) == 0 {
			return false
		}
	}
	return true
}

// uploadOf returns the upload that a list starts with, if it is not done.
func (q *Queue) uploadOf(l *List) *upload {
	if up := q.nodes[l.first].upload; up != nil && up.stage != done {
		return up
	}
	return nil
}

// Unacquired reports whether a list starts with an upload, so that the main queue may not use its object yet.
func (q *Queue) Unacquired(l *List) bool { return q.nodes[l.first].upload != nil }

// Underway reports whether committing a list would make the main queue wait for an upload.
func (q *Queue) Underway(l *List) bool { return q.uploadOf(l) != nil }

// Uploading reports whether any upload is not done.
func (q *Queue) Uploading() bool { return q.uploader != nil && q.uploader.unfinished > 0 }

// Forsake is Cancel for a list that may start with an upload. It reports whether that has
// gone too far to be stopped. Its target must then live until the open epoch retires, which Held puts off.
func (q *Queue) Forsake(l *List, open timeline.Epoch) (busy bool) {
	up, u := q.uploadOf(l), q.uploader
	q.Cancel(l)
	switch {
	case up == nil:
		return false
	case up.stage == waiting:
		u.finish(up)
		return false
	}
	up.forsakenIn = open
	u.forsaken.Push(up)
	return true
}

// Held returns the first epoch that may not retire yet, as a forsaken upload still uses something of it, or 0.
func (q *Queue) Held() timeline.Epoch {
	for u := q.uploader; u != nil && u.forsaken.Len() > 0; u.forsaken.Pop() {
		if up := *u.forsaken.At(0); up.stage != done {
			return up.forsakenIn
		}
	}
	return 0
}

// The rest are for the render thread.

// AwaitEpoch waits until Held is past an epoch. It may unlock.
func (q *Queue) AwaitEpoch(e timeline.Epoch) error {
	if q.Held() == 0 {
		return nil
	}
	return q.uploader.await(func() bool { return q.Held() == 0 || q.Held() > e })
}

// AwaitUpload waits until a list's upload is done. It may unlock.
func (q *Queue) AwaitUpload(l *List) error {
	up := q.uploadOf(l)
	if up == nil {
		return nil
	}
	q.uploader.hurry(up)
	return q.uploader.await(func() bool { return up.stage == done })
}

// AwaitUploads waits for the uploads that have been started so far. It may unlock.
func (q *Queue) AwaitUploads() error {
	u := q.uploader
	if u == nil {
		return nil
	}
	last := u.started
	u.refused = false
	return u.await(func() bool { return u.oldest() > last })
}

// Refused reports whether, since the last AwaitUploads, a call was refused RAM that uploads may have held.
func (q *Queue) Refused() bool { return q.uploader != nil && q.uploader.refused }

// RetryUploads goes on with the uploads after a failure. Only the loss of the device is an error
// here. Any other may pass, so it is left to a call that has to wait for an upload.
func (q *Queue) RetryUploads() error {
	if q.uploader == nil || q.uploader.err == nil {
		return nil
	}
	return q.uploader.restart()
}

// StopUploads drops the uploads that are not sent, and waits for the others. It may unlock.
func (q *Queue) StopUploads() error {
	u := q.uploader
	if u == nil {
		return nil
	}
	u.closing = true
	u.dropWaiting()
	return u.await(func() bool { return u.unfinished == 0 && !u.running })
}

// awaitAcquired waits until the main queue can be made to wait for each upload in the outbox. It may unlock.
func (q *Queue) awaitAcquired() error {
	for i := 0; q.uploader != nil && i < len(q.outbox); i++ {
		if j := &q.outbox[i]; j.upload != nil {
			if err := q.uploader.await(func() bool { return j.upload.stage >= sent }); err != nil {
				return err
			}
			j.op.After = j.upload.serial
		}
	}
	return nil
}
