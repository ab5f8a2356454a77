package stored

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Scheme is a supercompression scheme, by its number in KTX2.
type Scheme uint32

// The schemes. Read does not take BasisLZ.
const (
	Plain Scheme = iota
	BasisLZ
	Zstd
	Zlib
)

// DeflateRatio is the most bytes that one byte of deflate can become.
const DeflateRatio = 1032

// A block of zstd takes at least 4 bytes, and gives at most 128 KiB.
const zstdRatio = 128 << 10 / 4

func (s Scheme) String() string { return [...]string{"plain data", "BasisLZ", "zstd", "zlib"}[s] }

// ratio returns how much the scheme can expand at most, or zero if it has no bound.
func (s Scheme) ratio() int64 { return [...]int64{Zstd: zstdRatio, Zlib: DeflateRatio}[s] }

// The decoder starts no goroutine, and its output is bounded by the slice that it is given.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(1<<31))
})

// inflate fills dst, which is what src must come to exactly.
func (s Scheme) inflate(dst []byte, src *io.SectionReader) error {
	inflate := inflateZlib
	if s == Zstd {
		inflate = inflateZstd
	}
	if err := inflate(dst, src); err != nil {
		return fmt.Errorf("its %v data does not inflate to %d bytes: %w", s, len(dst), err)
	}
	return nil
}

func inflateZstd(dst []byte, src *io.SectionReader) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	packed := make([]byte, src.Size())
	if err := Fill(src, packed, 0); err != nil {
		return err
	}
	got, err := decoder.DecodeAll(packed, dst[:0:len(dst)])
	if err != nil {
		return err
	}
	if len(got) != len(dst) {
		return fmt.Errorf("it holds %d", len(got))
	}
	if &got[0] != &dst[0] {
		copy(dst, got)
	}
	return nil
}

func inflateZlib(dst []byte, src *io.SectionReader) error {
	z, err := zlib.NewReader(src)
	if err != nil {
		return err
	}
	if _, err := io.ReadFull(z, dst); err != nil {
		return err
	}
	// The checksum is verified on reaching the end.
	switch n, err := io.ReadFull(z, make([]byte, 1)); {
	case n > 0:
		return errors.New("it holds more")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}
