package trace

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// ErrDamaged is wrapped by the error for a trace whose bytes are not what was written.
var ErrDamaged = errors.New("the trace is damaged")

// Recognizes reports whether a file's first bytes are those of a trace.
func Recognizes(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Reader decodes a trace, holding one chunk at a time.
type Reader struct {
	// MaxChunk, if not zero, refuses chunks that are longer, for a stream that is not trusted.
	MaxChunk int

	in     *bufio.Reader
	chunk  bytes.Buffer
	rest   []byte // of the chunk
	cut    bool   // the chunk is the last, and incomplete
	short  bool   // the event being read ran past the chunk's end
	offset int64  // of the chunk's end

	name, category string
}

// NewReader reads a trace's header.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewReader(in), offset: int64(len(magic)) + 1}
	head := make([]byte, len(magic))
	if _, err := io.ReadFull(r.in, head); err != nil || !Recognizes(head) {
		return nil, errors.New("not a resmgr trace: it does not start as one")
	}
	switch version, err := binary.ReadUvarint(r.in); {
	case err != nil || version == 0:
		return nil, fmt.Errorf("%w: it has no version", ErrDamaged)
	case version > Version:
		return nil, fmt.Errorf("the trace is of version %d, and this resmgr reads up to %d: upgrade it", version, Version)
	}
	return r, nil
}

// Next reads an event. It gives io.EOF after the last whole one, also of a trace that was cut off.
func (r *Reader) Next(e *Event) error {
	for len(r.rest) == 0 {
		if err := r.nextChunk(); err != nil {
			return err
		}
	}
	r.decode(e)
	switch {
	case r.short && r.cut:
		return io.EOF
	case r.short:
		return r.Damaged("an event of kind %d is malformed", e.Kind)
	}
	return nil
}

// Each visits the events that are left, until they end or visit returns io.EOF. The event is reused.
func (r *Reader) Each(visit func(*Event) error) (err error) {
	for e := new(Event); err == nil; {
		if err = r.Next(e); err == nil {
			err = visit(e)
		}
	}
	if err == io.EOF { //nolint:errorlint // one that is wrapped is a failure of visit's
		return nil
	}
	return err
}

// Damaged returns an ErrDamaged that says how far reading has come.
func (r *Reader) Damaged(format string, args ...any) error {
	return fmt.Errorf("%w before byte %d: %s", ErrDamaged, r.offset, fmt.Sprintf(format, args...))
}

func (r *Reader) nextChunk() error {
	if r.MaxChunk != 0 && r.chunk.Cap() > r.in.Size() && r.in.Buffered() == 0 {
		r.chunk, r.rest = bytes.Buffer{}, nil // a stream may be idle for long, and one of many
	}
	var header [chunkHeader]byte
	// A file system may leave zeros where a crash kept it from writing.
	if _, err := io.ReadFull(r.in, header[:]); errors.Is(err, io.ErrUnexpectedEOF) || err == nil && header == [chunkHeader]byte{} && r.onlyZerosLeft() {
		return io.EOF
	} else if err != nil {
		return err
	}
	length := binary.LittleEndian.Uint32(header[:])
	r.offset += chunkHeader
	if ^length != binary.LittleEndian.Uint32(header[4:]) || length > maxChunk || r.MaxChunk != 0 && int(length) > r.MaxChunk {
		return r.Damaged("a chunk's length is wrong, or too great")
	}
	if r.chunk.Reset(); r.MaxChunk != 0 {
		r.chunk.Grow(int(length) + bytes.MinRead)
	}
	n, err := io.CopyN(&r.chunk, r.in, int64(length))
	if r.cut = errors.Is(err, io.EOF); err != nil && !r.cut {
		return err
	}
	r.offset, r.rest, r.name, r.category = r.offset+n, r.chunk.Bytes(), "", ""
	if !r.cut && crc32.Checksum(r.rest, castagnoli) != binary.LittleEndian.Uint32(header[8:]) {
		return r.Damaged("a chunk's checksum is wrong")
	}
	return nil
}

func (r *Reader) onlyZerosLeft() bool {
	for {
		if b, err := r.in.ReadByte(); err != nil || b != 0 {
			return err != nil
		}
	}
}

func (r *Reader) bytes(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.short, r.rest = true, nil
		return make([]byte, min(n, 8))
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *Reader) number() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.short, r.rest = true, nil
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *Reader) small() uint32 {
	v := r.number()
	r.short = r.short || v > math.MaxInt32
	return uint32(v)
}

func (r *Reader) text() string { return string(r.bytes(r.number())) }

func (r *Reader) label(e *Event) {
	for _, last := range [...]*string{&r.name, &r.category} {
		if n := r.number(); n > 0 {
			*last = string(r.bytes(n - 1))
		}
	}
	e.Name, e.Category, e.StackID = r.name, r.category, r.small()
}

func (r *Reader) where() Where {
	bytes, offset, flags := r.number(), r.number(), r.number()
	return Where{Bytes: bytes, Offset: offset, Block: uint32(flags >> 2), InVRAM: flags&1 != 0, Resident: flags&2 != 0}
}

func (r *Reader) create(e *Event) {
	r.label(e)
	b := r.bytes(3)
	e.Traits, e.Priority = Traits(b[0]), int8(b[1])
	s := driver.Spec{Shape: driver.Shape(b[2] & 15), Mips: b[2]&16 != 0, Aliased: b[2]&32 != 0, Size: r.number(), Usage: driver.Usage(r.small())}
	if s.Shape != driver.Buffer {
		s.Format, s.Width, s.Height, s.Depth, s.Layers = pixel.Format(r.small()), r.small(), r.small(), r.small(), r.small()
		s.Levels, s.Samples = uint8(r.small()), uint8(r.small())
	}
	e.Spec, e.Where = s, r.where()
}

// further reads an event of that kind, and the one that it is a part of.
func (r *Reader) further(e *Event) {
	traits, shared := Traits(r.small())<<8, driver.HandleType(r.small())
	align, usage, flags := uint32(r.number()), uint32(r.number()), uint32(r.number())
	views := [...]pixel.Format{pixel.Format(r.small()), pixel.Format(r.small()), pixel.Format(r.small())}
	e.Kind, e.Slot = Kind(r.bytes(1)[0]), r.small()
	r.short = r.short || e.Kind != Create && e.Kind != Redefine
	r.create(e)
	e.Traits, e.Spec.Shared = e.Traits|traits, shared
	e.Spec.Align, e.Spec.VulkanUsage, e.Spec.VulkanFlags, e.Spec.ViewFormats = align, usage, flags, views
}

func (r *Reader) flips(e *Event) {
	e.Flips = e.Flips[:0]
	for n, word := r.number(), uint32(0); n > 0 && !r.short; n-- {
		word += r.small()
		shift := r.small()
		e.Flips = append(e.Flips, Flip{word, r.number() << shift})
	}
}

func (r *Reader) decode(e *Event) {
	switch e.Kind, e.Slot = Kind(r.bytes(1)[0]), r.small(); e.Kind {
	case further:
		r.further(e)
	case Virtual:
		tail, flags := r.small(), r.number()
		e.Tiling = Tiling{Tail: tail, Sparse: flags&1 != 0, Repeat: flags&2 != 0, AtlasAsked: flags&4 != 0}
	case Atlas:
		e.Value = uint64(r.small())
	case AtlasSize:
		e.Value = r.number()
	case Lived:
		e.Life = Life{Usage: Usage(r.small()), Made: r.number(), LastUsed: r.number()}
	case Block:
		e.Block = r.block(e.Slot)
	case Charged:
		e.Sample = report.Sample{VRAM: r.number(), RAM: r.number()}
	case Tiles, Wants:
		r.flips(e)
	case Release, Forget, Use, End, Fullest:
	case Stack:
		e.StackID, e.Frames = e.Slot, nil
		for n := r.number(); n > 0 && !r.short; n-- {
			e.Frames = append(e.Frames, report.Frame{Func: r.text(), File: r.text(), Line: int(r.small())})
		}
	case Create, Redefine:
		r.create(e)
	case Share:
		e.Other = r.small()
		r.label(e)
	case Retain:
		e.Other, e.StackID = r.small(), r.small()
	case Rebind:
		e.Other = r.small()
	case Rewrite:
		e.StackID = r.small()
	case Place:
		e.Where = r.where()
	case Content:
		e.Hash = [3]uint64{binary.LittleEndian.Uint64(r.bytes(8)), binary.LittleEndian.Uint64(r.bytes(8)), r.number()}
	case Activity:
		e.Counts = Counts{
			Uploaded: r.number(), ReadBack: r.number(), Evictions: int(r.small()), PingPongs: int(r.small()), Dropped: int(r.small()),
			Rewrites: int(r.small()), Rewritten: r.number(), IdleCopy: r.number() != 0, Failure: r.text(), Elsewhere: report.Place(r.text()),
		}
	case Outlive, State, Thumbnail:
		e.Text = r.text()
	case Steer:
		e.Steering, e.Value = Steering(r.small()), r.number()
	case Frame:
		e.Sample = report.Sample{
			Frame: r.number(), Micros: r.number(), VRAM: r.number(), RAM: r.number(),
			Uploaded: r.number(), ReadBack: r.number(), Moved: r.number(), Evicted: r.number(),
		}
	default:
		r.short, r.rest = true, nil
	}
}
