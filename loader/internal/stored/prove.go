package stored

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Prove holds a header's claim to the data, before memory is allocated for it. A claim that is small, or near
// the size of the packed data, is trusted. Of any other a fixed share must decode. decode makes about the first
// n bytes, and n grows only as those succeed. So memory grows no faster than the real data.
func Prove(claimed, packed int64, decode func(n int64) error) error {
	const trustedRatio, firstStep, growth = 32, 128 << 10, 8
	share := claimed / trustedRatio
	if share <= max(packed, firstStep) {
		return nil
	}
	for n := int64(firstStep); ; n = min(n*growth, share) {
		if err := decode(n); err != nil || n == share {
			return err
		}
	}
}

// Prove is for zstd and zlib. The first level stands for all, since no other is larger.
// Unless check is nil, it is given the whole blocks that have been inflated, and may refuse them.
func (t *Texture) Prove(r io.ReaderAt, check func(blocks []byte) error) error {
	if t.Scheme != Zstd && t.Scheme != Zlib {
		return nil
	}
	l, claimed, start := t.Levels[0], t.LevelPayload(0), startZlib
	if t.Scheme == Zstd {
		start = startZstd
	}
	return Prove(claimed, l.Length, func(n int64) error {
		blocks, err := start(io.NewSectionReader(r, l.Offset, l.Length), n-n%int64(t.Bytes))
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("it ends too soon") // the file itself is not cut off
		}
		if err != nil {
			return fmt.Errorf("level 0: its %v data does not inflate to %d bytes: %w", t.Scheme, claimed, err)
		}
		if check == nil {
			return nil
		}
		return check(blocks)
	})
}

// startZlib inflates the first n bytes.
func startZlib(src *io.SectionReader, n int64) ([]byte, error) {
	z, err := zlib.NewReader(src)
	if err != nil {
		return nil, err
	}
	got := make([]byte, n)
	_, err = io.ReadFull(z, got)
	return got, err
}

// startZstd inflates the first n bytes.
func startZstd(src *io.SectionReader, n int64) ([]byte, error) {
	const largestBlock = 128 << 10
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	packed := make([]byte, src.Size())
	if err := Fill(src, packed, 0); err != nil {
		return nil, err
	}
	got, err := decoder.DecodeAll(withoutSizes(packed), make([]byte, 0, n+largestBlock))
	if int64(len(got)) < n {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	return got[:n], nil
}

// withoutSizes copies zstd frames under headers that declare no size, since the decoder starts on no frame
// that it lacks room for. It stops where they are damaged.
func withoutSizes(packed []byte) (frames []byte) {
	const bareHeader = "\x28\xb5\x2f\xfd\x00\xa0" // a window of 1 GiB, for which DecodeAll allocates nothing
	const blockHeaderSize, runBlock, checksumSize = 3, 1, 4
	for len(packed) > 0 {
		var h zstd.Header
		if h.Decode(packed) != nil {
			break
		}
		body, end := packed[h.HeaderSize:], int64(h.SkippableSize)
		for last := h.Skippable; !last && end+blockHeaderSize <= int64(len(body)); {
			block := int64(le.Uint16(body[end:])) | int64(body[end+2])<<16
			size := block >> 3
			if block>>1&3 == runBlock {
				size = 1
			}
			end, last = end+blockHeaderSize+size, block&1 == 1
		}
		if !h.Skippable {
			frames = append(append(frames, bareHeader...), body[:min(end, int64(len(body)))]...)
		}
		if h.HasCheckSum {
			end += checksumSize
		}
		packed = body[min(end, int64(len(body))):]
	}
	return frames
}
