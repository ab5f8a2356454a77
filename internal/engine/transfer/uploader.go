package transfer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/driver"
)

// maxBatch bounds the uploads that are sent together. Each is three operations or more.
const maxBatch = maxOps / 4

// uploader carries out uploads, on a goroutine that runs while there are any. The Queue's lock guards it.
type uploader struct {
	q      *Queue
	filler driver.Filler
	// side sends to the transfer queue, through a bounce ring of its own. The goroutine uses it with the lock released.
	side Queue

	// An upload that is no longer waiting is dropped from the first two when its turn comes.
	waiting, hurried fifo.Queue[*upload]
	taken, flying    []*upload
	forsaken         fifo.Queue[*upload]
	started          uint64
	unfinished       int
	// In so many frames, started has not risen above startedBefore.
	idleFrames, startedBefore uint64

	running, closing bool
	refused          bool
	err              error         // why the goroutine has stopped with work left
	progress         chan struct{} // closed at the next change, if anybody waits for one
}

func (u *uploader) add(up *upload) {
	u.started++
	u.unfinished++
	up.number = u.started
	u.waiting.Push(up)
}

// hurry puts an upload that the render thread needs ahead of the others.
func (u *uploader) hurry(up *upload) {
	if up.stage == waiting {
		u.hurried.Push(up)
	}
}

func (u *uploader) run() {
	if !u.running && u.unfinished > 0 {
		u.running = true
		go u.work()
	}
}

// restart forgets a failure, unless it is the loss of the device.
func (u *uploader) restart() error {
	if errors.Is(u.err, driver.ErrDeviceLost) {
		return u.err
	}
	u.err = nil
	u.run()
	return nil
}

// work takes the lock. It sends each batch before it waits for the one before, so that the device is never idle.
func (u *uploader) work() {
	u.q.mu.Lock()
	defer u.q.mu.Unlock()
	for u.err == nil && u.unfinished > 0 {
		earlier := len(u.flying)
		if len(u.taken) == 0 {
			u.take()
		}
		if u.err = u.send(); u.err == nil {
			u.err = u.land(earlier)
		}
	}
	if errors.Is(u.err, driver.ErrDeviceLost) { // work on a lost device counts as finished
		u.closing = true
		u.dropWaiting()
		for _, up := range slices.Concat(u.taken, u.flying) {
			u.finish(up)
		}
		u.taken, u.flying = nil, nil
	}
	u.next() // lets go of the uploads that were hurried
	u.running = false
	u.announce()
}

// next returns the upload whose turn it is, or nil.
func (u *uploader) next() *upload {
	if up := firstWaiting(&u.hurried); up != nil {
		return up
	}
	return firstWaiting(&u.waiting)
}

func firstWaiting(line *fifo.Queue[*upload]) *upload {
	for ; line.Len() > 0; line.Pop() {
		if up := *line.At(0); up.stage == waiting {
			return up
		}
	}
	return nil
}

// take makes a batch of about as many bytes as the bounce ring has. What the Filler takes goes alone.
func (u *uploader) take() {
	var bytes uint64
	for up := u.next(); up != nil && len(u.taken) < maxBatch; up = u.next() {
		bytes += uint64(len(up.payload.Bytes))
		if len(u.taken) > 0 && (up.filled || bytes > u.side.bounce.Size()) {
			return
		}
		up.stage = taken
		u.taken = append(u.taken, up)
		if up.filled {
			return
		}
		op := driver.Op{Kind: driver.OpCopy, Dst: up.target, Spec: up.spec}
		if up.target.Texture {
			op.Kind = driver.OpInit
			u.side.outbox = append(u.side.outbox, job{op: op})
			op.Kind, op.Region = driver.OpUpload, up.spec.Level(0)
		}
		u.side.outbox = append(u.side.outbox, job{op: op, payload: up.payload})
		op.Kind = driver.OpRelease
		u.side.outbox = append(u.side.outbox, job{op: op})
	}
}

// send carries out the batch that was taken. It may unlock. If it fails, what is left of the batch stays for the next call.
func (u *uploader) send() (err error) {
	if len(u.taken) == 0 {
		return nil
	}
	first, count := u.taken[0], len(u.side.outbox)
	if !u.closing {
		u.q.mu.Unlock()
		if first.filled {
			err = u.filler.Fill(first.target, first.spec, first.payload.Bytes)
		} else {
			count, err = u.side.send(nil)
		}
		u.q.mu.Lock()
	}
	u.side.outbox = slices.Delete(u.side.outbox, 0, count)
	if err != nil {
		return err
	}
	if first.filled {
		u.finish(first)
	} else {
		for _, up := range u.taken {
			up.stage, up.serial = sent, u.side.serial
		}
		u.flying = append(u.flying, u.taken...)
		u.announce()
	}
	u.taken = slices.Delete(u.taken, 0, len(u.taken))
	return nil
}

// land waits for the oldest uploads that were sent. It may unlock.
func (u *uploader) land(count int) error {
	if count == 0 {
		return nil
	}
	serial := u.flying[count-1].serial
	u.q.mu.Unlock()
	err := u.side.drv.Wait(serial, u.q.timeout)
	u.q.mu.Lock()
	if err != nil {
		return err
	}
	u.side.bounce.Reclaim(serial)
	for _, up := range u.flying[:count] {
		u.finish(up)
	}
	u.flying = slices.Delete(u.flying, 0, count)
	return nil
}

func (u *uploader) finish(up *upload) {
	u.q.Discard(up.payload)
	up.stage, up.payload = done, Payload{}
	u.unfinished--
	u.announce()
}

func (u *uploader) dropWaiting() {
	for up := u.next(); up != nil; up = u.next() {
		u.finish(up)
	}
}

// oldest returns the number of the first upload that is not done, or else of the next to be started.
func (u *uploader) oldest() uint64 {
	number := u.started + 1
	if up := firstWaiting(&u.waiting); up != nil {
		number = up.number
	}
	for _, list := range [...][]*upload{u.taken, u.flying} {
		for _, up := range list {
			number = min(number, up.number)
		}
	}
	return number
}

func (u *uploader) announce() {
	if u.progress != nil {
		close(u.progress)
		u.progress = nil
	}
}

// await waits until the uploads have come so far. It may unlock.
// A failure from before the call may have passed, so the work is tried once more.
func (u *uploader) await(farEnough func() bool) error {
	for retried := false; !farEnough(); {
		if !u.running {
			if retried && u.err != nil {
				return u.err
			}
			if err := u.restart(); err != nil {
				return err
			}
			retried = true
		}
		if u.progress == nil {
			u.progress = make(chan struct{})
		}
		progress := u.progress
		u.q.mu.Unlock()
		select {
		case <-progress:
			u.q.mu.Lock()
		case <-time.After(u.q.timeout):
			u.q.mu.Lock()
			return fmt.Errorf("no upload has got on in %v: %w", u.q.timeout, driver.ErrTimeout)
		}
	}
	if errors.Is(u.err, driver.ErrDeviceLost) {
		return u.err
	}
	return nil
}
