package engine

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/fifo"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/feedback"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/report"
)

// feedbackZeros returns the size of the zeros that lie after the buffer's words, by copies from which those
// are cleared. It is about a quarter of theirs, in the whole pages that a driver would charge for anyway.
func feedbackZeros(size uint64) uint64 {
	const page = 4 << 10
	return (size/4 + page - 1) / page * page
}

// feedbackBuffer is the buffer in which shaders say what they wanted, and its way back to the host.
// feedback.go has what becomes of the words of ordinary textures.
type feedbackBuffer struct {
	space   *feedback.Space // nil until it is needed
	readers []*feedbackReader

	// The rest is the render thread's.
	ready   bool      // the memory is made and cleared
	memory  []backing // what shaders write, and then a mapped slot for each frame in flight
	turn    int       // the slot that the next copy takes
	pending fifo.Queue[feedbackCopy]
	ops     []driver.Op
	words   []uint32 // of the last copy that was read
}

// feedbackCopy is one frame's words on their way to the host.
type feedbackCopy struct {
	slot                         *backing
	number, frame, serial, words uint64
}

// feedbackReader is the owner of a run of words that are no ordinary texture's.
type feedbackReader struct {
	feedback.Run
	show func(words []uint32) (changed bool)
}

func (f *feedbackBuffer) nextSlot() *backing { return &f.memory[1+f.turn] }

func (e *Engine) feedbackSpace() *feedback.Space {
	if e.feedback.space == nil {
		e.feedback.space = feedback.NewSpace(e.opts.FeedbackSize / 4)
	}
	return e.feedback.space
}

// reserveWords takes words of the buffer, which need not be made yet.
func (e *Engine) reserveWords(count int) (feedback.Run, error) {
	run, ok := e.feedbackSpace().Reserve(count)
	if !ok {
		return run, fmt.Errorf("it needs %s of the feedback buffer, whose %s are too full; raise Options.FeedbackSize, or release some textures: %w",
			bytesize.Format(4*uint64(count)), bytesize.Format(e.opts.FeedbackSize), errors.ErrUnsupported)
	}
	return run, nil
}

// addFeedbackReader reserves words, and has show called with them for each frame that is read back, in order.
// That is under the lock, outside a frame and before a round. show must not unlock, keep the words, or add or
// remove a reader. It reports whether a round now has anything new to do.
func (e *Engine) addFeedbackReader(words int, show func(words []uint32) (changed bool)) (*feedbackReader, error) {
	run, err := e.reserveWords(words)
	if err != nil {
		return nil, err
	}
	r := &feedbackReader{Run: run, show: show}
	e.feedback.readers = append(e.feedback.readers, r)
	return r, nil
}

// removeFeedbackReader undoes addFeedbackReader.
func (e *Engine) removeFeedbackReader(r *feedbackReader) {
	f := &e.feedback
	f.readers = slices.DeleteFunc(f.readers, func(other *feedbackReader) bool { return other == r })
	f.space.Free(r.Run)
}

// UseFeedback gives the buffer that shaders write. It is a recording call.
func (e *Engine) UseFeedback(out *Native) error {
	if err := e.enterRecording("UseFeedback"); err != nil {
		return err
	}
	defer e.leaveRender()
	f := &e.feedback
	if e.core.Broken != nil {
		return e.core.Broken
	}
	if !f.ready {
		if err := e.unlessFrozen(e.core.Note(e.makeFeedbackBuffer())); err != nil {
			if !errors.Is(err, ErrPending) { // else what is made stays, as the next frames make room for the rest alone
				e.freeFeedbackBuffer(e.undo)
			}
			return memory.About(report.Buffer, "feedback", err)
		}
	}
	*out = e.nativeOf(&f.memory[0])
	out.Size = e.opts.FeedbackSize
	return nil
}

// makeFeedbackBuffer makes what is missing of the memory, and clears it. It may unlock.
func (e *Engine) makeFeedbackBuffer() error {
	f, size := &e.feedback, e.opts.FeedbackSize
	for len(f.memory) <= e.opts.FramesInFlight {
		spec, intent := driver.Spec{Size: size}, alloc.Readback
		if len(f.memory) == 0 {
			spec, intent = driver.Spec{Size: size + feedbackZeros(size), Usage: driver.Storage}, alloc.GPUOnly
		}
		b, err := e.mappedBuffer(spec, intent, alone|insist)
		if err != nil {
			return err
		}
		f.memory = append(f.memory, b)
	}
	words, zeros := f.memory[0].object, f.nextSlot()
	clear(zeros.place.Mapped())
	e.mu.Unlock()
	err := e.alloc.Flush(&zeros.place, 0, size)
	e.mu.Lock()
	if err == nil {
		_, err = e.submit(false,
			driver.Op{Kind: driver.OpCopy, Src: zeros.object, Dst: words, Size: size},
			driver.Op{Kind: driver.OpCopy, Src: zeros.object, Dst: words, DstOffset: size, Size: feedbackZeros(size)})
	}
	if err != nil {
		return err
	}
	f.ready = true
	if space := e.feedbackSpace(); e.timeline.InFrame {
		space.Open()
	}
	return nil
}

func (e *Engine) freeFeedbackBuffer(free func(*backing)) {
	f := &e.feedback
	for i := range f.memory {
		free(&f.memory[i])
	}
	f.memory, f.ready = nil, false
}

// openFeedback says that a frame has begun, whose shaders may write.
func (e *Engine) openFeedback() {
	if e.feedback.ready {
		e.feedback.space.Open()
	}
}

// submitFrameEnd places a frame's fence, after copying the words in use to a slot and clearing them. It may unlock.
// A slot is free, since BeginFrame has read those of all but the frames in flight.
func (e *Engine) submitFrameEnd() (serial uint64, err error) {
	f := &e.feedback
	if !f.ready {
		e.endObservation()
		return e.submit(true)
	}
	words, size, inUse := f.memory[0].object, e.opts.FeedbackSize, f.space.InUse()
	number := f.space.Copying()
	f.ops = append(f.ops[:0], driver.Op{Kind: driver.OpCopy, Src: words, Dst: f.nextSlot().object, Size: 4 * inUse})
	for done, step := uint64(0), feedbackZeros(size); done < 4*inUse; done += step {
		f.ops = append(f.ops, driver.Op{Kind: driver.OpCopy, Src: words, SrcOffset: size, Dst: words, DstOffset: done, Size: min(step, 4*inUse-done)})
	}
	if serial, err = e.submit(true, f.ops...); err == nil {
		f.space.Copied()
		f.pending.Push(feedbackCopy{slot: f.nextSlot(), number: number, frame: e.timeline.Ended, serial: serial, words: inUse})
		f.turn = (f.turn + 1) % e.opts.FramesInFlight
	}
	return serial, err
}

// readFeedback takes in the copies of the frames before some frame, which the GPU has finished. It may unlock.
func (e *Engine) readFeedback(finished uint64) error {
	f := &e.feedback
	for f.pending.Len() > 0 && f.pending.At(0).frame < finished {
		c := *f.pending.At(0)
		slot := &c.slot.place
		e.mu.Unlock()
		err := e.alloc.Invalidate(slot, 0, 4*c.words)
		// The slot may be uncached, so it is read once, in one piece.
		f.words = append(f.words[:0], unsafe.Slice((*uint32)(unsafe.Pointer(&slot.Mapped()[0])), c.words)...)
		e.mu.Lock()
		if err != nil {
			return e.core.Note(err)
		}
		f.pending.Pop()
		for _, r := range f.readers {
			if words := r.In(f.words, c.number); words != nil && r.show(words) {
				e.streaming.unsettled = true
			}
		}
		e.observe(f.words, c.number)
	}
	return nil
}

// awaitFeedback waits, between frames, for the copies that are on their way, and takes them in. It may unlock.
// It reports false if they are still to come. Any goroutine may call it, so other calls wait for its turn to end.
func (e *Engine) awaitFeedback() bool {
	f := &e.feedback
	if f.pending.Len() == 0 || e.timeline.InFrame || e.core.Broken != nil {
		return true
	}
	if e.takeTurn("Streaming") != nil {
		return false
	}
	e.recording = true
	defer e.endTurn()
	serial := f.pending.At(f.pending.Len() - 1).serial
	e.mu.Unlock()
	err := e.drv.Wait(serial, e.opts.Timeout)
	e.mu.Lock()
	if err != nil {
		// Another thread can never wait on OpenGL, so it gets the answer that it would inside a frame.
		return errors.Is(e.core.Note(err), driver.ErrWrongThread)
	}
	return e.readFeedback(e.timeline.Ended) == nil
}
