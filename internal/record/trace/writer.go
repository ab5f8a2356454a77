package trace

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/report"
)

const (
	chunkHeader = 12       // its length, that inverted, and a checksum
	chunkSize   = 64 << 10 // at which a chunk is sent without a Flush
	maxChunk    = 256 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Sink takes a trace, one whole chunk to a Write. After an error it gets no more, and Failed is told.
type Sink struct {
	io.Writer
	Failed func(error)
	// Version1 leaves out the events of later versions, for a reader that may be of an earlier release.
	Version1 bool
}

// span is a range of a Writer's buffer.
type span struct{ from, to int }

// Writer encodes events for any number of sinks. Its owner's lock guards it.
type Writer struct {
	sinks []*Sink
	buf   []byte
	later []span // the events in buf that version 1 lacks; none has a label
	older []byte // scratch for a chunk without them
	// The label of the chunk's last event that had one: the next often repeats it.
	name, category string
	unknown        bool // what that label is to a reader, since parts have been joined
}

// NewWriter starts a trace.
func NewWriter(sink *Sink) *Writer {
	w := &Writer{sinks: []*Sink{sink}, buf: make([]byte, chunkHeader, chunkSize+4096)}
	w.send(append([]byte(magic), Version), append([]byte(magic), 1))
	return w
}

// NewPart returns a Writer with no sinks, whose events are for Append.
func NewPart() *Writer { return &Writer{unknown: true} }

// Len returns the bytes of a part's events.
func (w *Writer) Len() int { return len(w.buf) }

// Reset empties a part.
func (w *Writer) Reset() { w.buf, w.later, w.unknown = w.buf[:0], w.later[:0], true }

// Append writes the events of a part.
func (w *Writer) Append(part *Writer) {
	if len(part.buf) == 0 {
		return
	}
	if len(w.buf) >= chunkSize {
		w.Flush()
	}
	for _, s := range part.later {
		w.later = append(w.later, span{len(w.buf) + s.from, len(w.buf) + s.to})
	}
	w.buf, w.unknown = append(w.buf, part.buf...), true
}

// Join has o's sinks, which must be up to date, go on with w's events.
func (w *Writer) Join(o *Writer) {
	w.Flush()
	o.Flush()
	w.sinks = append(w.sinks, o.sinks...)
}

// Idle reports whether no sink is left.
func (w *Writer) Idle() bool { return len(w.sinks) == 0 }

// Flush sends what is buffered as a chunk.
func (w *Writer) Flush() {
	if len(w.buf) == chunkHeader {
		return
	}
	seal(w.buf)
	w.send(w.buf, w.asVersion1())
	w.buf, w.later, w.name, w.category = w.buf[:chunkHeader], w.later[:0], "", ""
}

// seal fills in a chunk's header.
func seal(chunk []byte) {
	payload := chunk[chunkHeader:]
	binary.LittleEndian.PutUint32(chunk, uint32(len(payload)))
	binary.LittleEndian.PutUint32(chunk[4:], ^uint32(len(payload)))
	binary.LittleEndian.PutUint32(chunk[8:], crc32.Checksum(payload, castagnoli))
}

// asVersion1 returns the chunk for the sinks that ask for version 1. It may have no events, which every reader accepts.
func (w *Writer) asVersion1() []byte {
	if len(w.later) == 0 || !slices.ContainsFunc(w.sinks, func(s *Sink) bool { return s.Version1 }) {
		return w.buf
	}
	from := 0
	w.older = w.older[:0]
	for _, s := range w.later {
		w.older, from = append(w.older, w.buf[from:s.from]...), s.to
	}
	w.older = append(w.older, w.buf[from:]...)
	seal(w.older)
	return w.older
}

// endLater ends an event that version 1 lacks. b is the buffer with that event.
func (w *Writer) endLater(b []byte) {
	w.buf, w.later = b, append(w.later, span{len(w.buf), len(b)})
}

func (w *Writer) send(current, version1 []byte) {
	w.sinks = slices.DeleteFunc(w.sinks, func(s *Sink) bool {
		p := current
		if s.Version1 {
			p = version1
		}
		_, err := s.Write(p)
		if err != nil {
			s.Failed(err)
		}
		return err != nil
	})
}

func (w *Writer) begin(kind Kind, slot uint32) []byte {
	if len(w.buf) >= chunkSize && w.sinks != nil {
		w.Flush()
	}
	return number(append(w.buf, byte(kind)), uint64(slot))
}

// number is binary.AppendUvarint with no branch on the length, which for sizes and offsets cannot be predicted.
func number(b []byte, n uint64) []byte {
	end := len(b)
	if n >= 1<<56 || cap(b)-end < 8 {
		return binary.AppendUvarint(b, n)
	}
	more := (bits.Len64(n|1) - 1) * 37 >> 8 // the bytes after the first: this divides by 7
	n = n&0x0fffffff | n&0x00fffffff0000000<<4
	n = n&0x00003fff00003fff | n&0x0fffc0000fffc000<<2
	n = n&0x007f007f007f007f | n&0x3f803f803f803f80<<1
	binary.LittleEndian.PutUint64(b[end:end+8], n|0x8080808080808080&(1<<(8*more&63)-1))
	return b[:end+more+1]
}

func numbers(b []byte, all ...uint64) []byte {
	for _, n := range all {
		b = number(b, n)
	}
	return b
}

func text(b []byte, s string) []byte { return append(binary.AppendUvarint(b, uint64(len(s))), s...) }

func bit(on bool, n uint) uint64 {
	if on {
		return 1 << n
	}
	return 0
}

// repeatable writes 0 for a string that is the last one again, and else its length plus 1.
func (w *Writer) repeatable(b []byte, s string, last *string) []byte {
	if !w.unknown && s == *last {
		return append(b, 0)
	}
	*last = s
	return append(binary.AppendUvarint(b, uint64(len(s))+1), s...)
}

func (w *Writer) label(b []byte, name, category string, stack uint32) []byte {
	b = w.repeatable(w.repeatable(b, name, &w.name), category, &w.category)
	w.unknown = false
	return binary.AppendUvarint(b, uint64(stack))
}

func where(b []byte, at *Where) []byte {
	return binary.AppendUvarint(number(number(b, at.Bytes), at.Offset), uint64(at.Block)<<2|bit(at.InVRAM, 0)|bit(at.Resident, 1))
}

// Simple writes an event that has a slot alone: Release, Forget, Use, or with slot 0 End or Fullest.
func (w *Writer) Simple(kind Kind, slot uint32) { w.buf = w.begin(kind, slot) }

// Stack writes the event of that kind, as do the methods that follow.
func (w *Writer) Stack(id uint32, frames []report.Frame) {
	b := numbers(w.begin(Stack, id), uint64(len(frames)))
	for _, f := range frames {
		b = numbers(text(text(b, f.Func), f.File), uint64(f.Line))
	}
	w.buf = b
}

// Define writes a Create or a Redefine.
func (w *Writer) Define(kind Kind, slot uint32, name, category string, stack uint32, s *driver.Spec, t Traits, priority int8, at *Where) {
	b := w.begin(kind, slot)
	if v := s.ViewFormats; s.Align|s.VulkanUsage|s.VulkanFlags|uint32(s.Shared)|uint32(t>>8) != 0 || v[0] != 0 {
		// No chunk may end between the two events.
		b = numbers(append(w.buf, byte(further)), uint64(slot), uint64(t>>8), uint64(s.Shared), uint64(s.Align))
		w.endLater(numbers(b, uint64(s.VulkanUsage), uint64(s.VulkanFlags), uint64(v[0]), uint64(v[1]), uint64(v[2])))
		b = number(append(w.buf, byte(kind)), uint64(slot))
	}
	b = append(w.label(b, name, category, stack), byte(t), byte(priority), byte(uint64(s.Shape)|bit(s.Mips, 4)|bit(s.Aliased, 5)))
	b = binary.AppendUvarint(number(b, s.Size), uint64(s.Usage))
	if s.Shape != driver.Buffer {
		b = numbers(b, uint64(s.Format), uint64(s.Width), uint64(s.Height), uint64(s.Depth), uint64(s.Layers), uint64(s.Levels), uint64(s.Samples))
	}
	w.buf = where(b, at)
}

// Share writes one.
func (w *Writer) Share(slot, other uint32, name, category string, stack uint32) {
	w.buf = w.label(numbers(w.begin(Share, slot), uint64(other)), name, category, stack)
}

// Retain writes one.
func (w *Writer) Retain(slot, other, stack uint32) {
	w.buf = numbers(w.begin(Retain, slot), uint64(other), uint64(stack))
}

// Rebind writes one.
func (w *Writer) Rebind(slot, other uint32) { w.buf = numbers(w.begin(Rebind, slot), uint64(other)) }

// Place writes one.
func (w *Writer) Place(slot uint32, at *Where) { w.buf = where(w.begin(Place, slot), at) }

// Content writes one.
func (w *Writer) Content(slot uint32, hash [3]uint64) {
	w.buf = numbers(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(w.begin(Content, slot), hash[0]), hash[1]), hash[2])
}

// Activity writes one.
func (w *Writer) Activity(slot uint32, c *Counts) {
	b := numbers(w.begin(Activity, slot), c.Uploaded, c.ReadBack, uint64(c.Evictions), uint64(c.PingPongs), uint64(c.Dropped), uint64(c.Rewrites), c.Rewritten, bit(c.IdleCopy, 0))
	w.buf = text(text(b, c.Failure), string(c.Elsewhere))
}

// Rewrite writes one.
func (w *Writer) Rewrite(slot, stack uint32) { w.buf = numbers(w.begin(Rewrite, slot), uint64(stack)) }

// Text writes an Outlive, or with slot 0 a State.
func (w *Writer) Text(kind Kind, slot uint32, s string) { w.buf = text(w.begin(kind, slot), s) }

// Steer writes one.
func (w *Writer) Steer(slot uint32, call Steering, value uint64) {
	w.buf = numbers(w.begin(Steer, slot), uint64(call), value)
}

// Frame writes one.
func (w *Writer) Frame(s *report.Sample) {
	w.buf = numbers(w.begin(Frame, 0), s.Frame, s.Micros, s.VRAM, s.RAM, s.Uploaded, s.ReadBack, s.Moved, s.Evicted)
}

// Virtual writes one.
func (w *Writer) Virtual(slot uint32, t Tiling) {
	flags := bit(t.Sparse, 0) | bit(t.Repeat, 1) | bit(t.AtlasAsked, 2)
	w.endLater(numbers(w.begin(Virtual, slot), uint64(t.Tail), flags))
}

// Atlas writes one.
func (w *Writer) Atlas(slot, slots uint32) { w.endLater(number(w.begin(Atlas, slot), uint64(slots))) }

// AtlasSize writes one.
func (w *Writer) AtlasSize(bytes uint64) { w.endLater(number(w.begin(AtlasSize, 0), bytes)) }

// Flips writes Tiles or Wants, in as many events as keep the chunks small. The words must rise.
func (w *Writer) Flips(kind Kind, slot uint32, flips []Flip) {
	for part := range slices.Chunk(flips, 1024) {
		b, last := number(w.begin(kind, slot), uint64(len(part))), uint32(0)
		for _, f := range part {
			// Tiles change in small groups, so most words are a few bits far from bit 0.
			shift := bits.TrailingZeros64(f.Bits)
			b, last = numbers(b, uint64(f.Word-last), uint64(shift), f.Bits>>shift), f.Word
		}
		w.endLater(b)
	}
}
