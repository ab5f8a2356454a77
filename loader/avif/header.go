package avif

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/resmgr/resmgr/loader/internal/stored"
)

var big = binary.BigEndian

const (
	maxMeta  = 16 << 20
	maxBoxes = 1 << 16 // in one box
	maxSide  = 32768   // libavif's
)

// header is what a file says of its primary item. It is read here, since
// starting the codec takes far longer than measuring a file may.
type header struct {
	width, height      int
	premultiplied      bool
	metaStart, metaEnd int64
}

// box is the unit of the file format: a size, a type of four letters, and a body.
type box struct {
	kind       string
	start, end int64 // of the body
}

// boxes lists those that fill a range.
func boxes(r io.ReaderAt, at, end int64) (all []box, err error) {
	for end-at >= 8 {
		var head [16]byte
		if err := stored.Fill(r, head[:min(16, end-at)], at); err != nil {
			return nil, err
		}
		b, size := box{kind: string(head[4:8]), start: at + 8}, uint64(big.Uint32(head[:]))
		switch size {
		case 0:
			size = uint64(end - at)
		case 1:
			b.start, size = at+16, big.Uint64(head[8:])
		}
		if size < uint64(b.start-at) || size > uint64(end-at) {
			return nil, fmt.Errorf("its box %q declares %d bytes where %d are left: it is cut off or corrupt", b.kind, size, end-at)
		}
		if len(all) == maxBoxes {
			return nil, fmt.Errorf("it is over the limit of %d boxes", maxBoxes)
		}
		at += int64(size)
		b.end = at
		all = append(all, b)
	}
	return all, nil
}

// fields reads the body of a box. Past the end it gives zeros.
type fields []byte

func (f *fields) take(size int) (v uint32) {
	for range size {
		if v <<= 8; len(*f) > 0 {
			v, *f = v|uint32((*f)[0]), (*f)[1:]
		}
	}
	return v
}

// idSize reads a box's version and flags, and returns the bytes that an item's id takes in it.
func (f *fields) idSize() (size int, flags uint32) {
	if version := f.take(1); version > 0 {
		return 4, f.take(3)
	}
	return 2, f.take(3)
}

type child struct {
	kind string
	body fields
}

// children returns the boxes in a body. Damaged ones are none.
func (f fields) children() (all []child) {
	found, _ := boxes(bytes.NewReader(f), 0, int64(len(f)))
	for _, b := range found {
		all = append(all, child{b.kind, f[b.start:b.end]})
	}
	return all
}

// find returns the body of the first box of a kind, or nothing.
func (f fields) find(kind string) fields {
	for _, c := range f.children() {
		if c.kind == kind {
			return c.body
		}
	}
	return nil
}

func size(file *io.SectionReader) (width, height int, err error) {
	h, err := parse(file, file.Size())
	return h.width, h.height, err
}

func parse(r io.ReaderAt, size int64) (h header, err error) {
	top, err := boxes(r, 0, size)
	if err != nil {
		return h, err
	}
	for _, b := range top {
		if b.kind == "moov" {
			return h, fmt.Errorf("it is animated: %w", errors.ErrUnsupported)
		}
		if b.kind == "meta" && h.metaEnd == 0 {
			h.metaStart, h.metaEnd = b.start, b.end
		}
	}
	if h.metaEnd-h.metaStart > maxMeta {
		return h, fmt.Errorf("its meta box is over the limit of %d bytes", maxMeta)
	}
	meta := make(fields, h.metaEnd-h.metaStart)
	if err := stored.Fill(r, meta, h.metaStart); err != nil {
		return h, err
	}
	meta.take(4)
	pitm := meta.find("pitm")
	idSize, _ := pitm.idSize()
	primary := pitm.take(idSize)

	extent := property(meta.find("iprp"), primary, "ispe")
	extent.take(4)
	width, height := extent.take(4), extent.take(4)
	switch {
	case width == 0 || height == 0:
		return h, errors.New("it declares no size for its primary item")
	case width > maxSide || height > maxSide:
		return h, fmt.Errorf("it declares %d×%d texels, over the limit of %d on a side", width, height, maxSide)
	}
	h.width, h.height = int(width), int(height)

	references := meta.find("iref")
	idSize, _ = references.idSize()
	for _, c := range references.children() {
		h.premultiplied = h.premultiplied || c.kind == "prem" && c.body.take(idSize) == primary
	}
	return h, nil
}

// property returns the body of an item's property of a kind, or nothing.
func property(iprp fields, item uint32, kind string) fields {
	properties := iprp.find("ipco").children()
	for _, c := range iprp.children() {
		if c.kind != "ipma" {
			continue
		}
		idSize, flags := c.body.idSize()
		placeSize := int(1 + flags&1)
		for entries := c.body.take(4); entries > 0 && len(c.body) > 0; entries-- {
			id := c.body.take(idSize)
			for range c.body.take(1) {
				// Places count from 1, and their top bit marks a property as essential.
				place := int(c.body.take(placeSize) &^ (1 << (8*placeSize - 1)))
				if id == item && place > 0 && place <= len(properties) && properties[place-1].kind == kind {
					return properties[place-1].body
				}
			}
		}
	}
	return nil
}
