package stored

import (
	"bytes"
	"fmt"
	"io"
	"slices"
)

const (
	// batch is about how many bytes of rows are converted at a time, to stay in the cache.
	batch = 128 << 10
	// widestGap is the most bytes between two rows that are read to save a call.
	widestGap = 1024
)

// Direct reports whether Read only reads the file into the caller's slice.
func (t *Texture) Direct() bool {
	for i, l := range t.Levels {
		if _, row := t.Rows(i); l.Pitch != row {
			return false
		}
	}
	return t.Scheme == Plain && t.verbatim()
}

// deviceRow returns the bytes that a row of the file becomes.
func (t *Texture) deviceRow(row int64) int64 {
	_, _, block := t.Format.Block()
	return row / int64(t.Bytes) * int64(block)
}

// Read fills p with the content from offset on. The range must lie in the content.
func (t *Texture) Read(r io.ReaderAt, p []byte, offset int64) error {
	for level := 0; level < len(t.Levels) && len(p) > 0; level++ {
		size := t.deviceRow(t.LevelPayload(level))
		if offset >= size {
			offset -= size
			continue
		}
		n := min(int64(len(p)), size-offset)
		if err := t.readLevel(r, level, p[:n], offset); err != nil {
			return fmt.Errorf("level %d: %w", level, err)
		}
		p, offset = p[n:], 0
	}
	return nil
}

func (t *Texture) readLevel(r io.ReaderAt, level int, p []byte, offset int64) error {
	l := t.Levels[level]
	if t.Scheme != Plain {
		packed := io.NewSectionReader(r, l.Offset, l.Length)
		if t.verbatim() && int64(len(p)) == t.LevelPayload(level) {
			return t.Scheme.inflate(p, packed)
		}
		whole := make([]byte, t.LevelPayload(level))
		if err := t.Scheme.inflate(whole, packed); err != nil {
			return err
		}
		r, l.Offset = bytes.NewReader(whole), 0
	}
	rows, row := t.Rows(level)
	if l.Stride == rows*l.Pitch {
		rows *= int64(t.Images())
	}
	out := t.deviceRow(row)
	var raw, made []byte
	for len(p) > 0 {
		image, at := offset/(rows*out), offset%(rows*out)
		start, n := l.Offset+image*l.Stride, min(int64(len(p)), rows*out-at)
		if t.verbatim() && l.Pitch == row {
			if err := Fill(r, p[:n], start+at); err != nil {
				return err
			}
			p, offset = p[n:], offset+n
			continue
		}
		skip := at % out
		count := min((skip+n+out-1)/out, batch/l.Pitch+1)
		if l.Pitch-row > widestGap {
			count = 1
		}
		length := int((count-1)*l.Pitch + row)
		raw = slices.Grow(raw[:0], length)[:length]
		if err := Fill(r, raw, start+at/out*l.Pitch); err != nil {
			return err
		}
		for y := range count {
			src := raw[y*l.Pitch:][:row]
			if n = out; skip == 0 && int64(len(p)) >= out {
				t.apply(p[:out], src)
			} else {
				made = slices.Grow(made[:0], int(out))[:out]
				t.apply(made, src)
				n = int64(copy(p, made[skip:]))
			}
			p, offset, skip = p[n:], offset+n, 0
		}
	}
	return nil
}
