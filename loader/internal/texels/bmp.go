package texels

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/image/bmp"

	"github.com/resmgr/resmgr/loader/internal/stored"
)

// Where a BMP's header has its fields.
const bmpDataAt, bmpInfoSizeAt, bmpBitsAt, bmpCompressionAt, bmpAlphaMaskAt = 10, 14, 28, 30, 66

func openBMP(file *io.SectionReader, head []byte) (picture, error) {
	c, err := bmp.DecodeConfig(file)
	if errors.Is(err, bmp.ErrUnsupported) {
		err = fmt.Errorf("%s: %w", bmpVariant(head), errors.ErrUnsupported)
	}
	if err != nil {
		return picture{}, err
	}
	if c.Width == 0 {
		return picture{}, errors.New("the header declares a width of 0")
	}
	const plainInfoSize = 40
	// The codec takes any fourth byte for alpha under a long header, even if that declares none.
	opaque := le.Uint32(head[bmpInfoSizeAt:]) > plainInfoSize && le.Uint32(head[bmpAlphaMaskAt:]) == 0
	p := picture{width: c.Width, height: c.Height, room: maxTexels}
	p.decode = func(dst []byte, file *io.SectionReader) error {
		data, err := slurp(file)
		if err != nil {
			return err
		}
		if !bytes.HasPrefix(data, head) {
			return errChanged
		}
		im, err := decodeWith(c, data, bmp.DecodeConfig, bmp.Decode)
		if err == nil {
			err = convert(dst, im)
		}
		for i := 3; opaque && i < len(dst); i += 4 {
			dst[i] = 0xff
		}
		return err
	}
	row := (uint64(c.Width)*uint64(le.Uint16(head[bmpBitsAt:])) + 31) / 32 * 4
	return p, stored.Within("its image data", uint64(le.Uint32(head[bmpDataAt:])), row*uint64(c.Height), file.Size())
}

// bmpVariant names what the codec refuses, as its own error does not.
func bmpVariant(head []byte) string {
	if size := le.Uint32(head[bmpInfoSizeAt:]); size != 40 && size != 108 && size != 124 {
		return fmt.Sprintf("an info header of %d bytes", size)
	}
	names := map[uint32]string{1: "RLE8", 2: "RLE4", 3: "BITFIELDS", 4: "JPEG", 5: "PNG", 6: "ALPHABITFIELDS"}
	if name, ok := names[le.Uint32(head[bmpCompressionAt:])]; ok {
		return "the encoding BI_" + name
	}
	if le.Uint16(head[bmpBitsAt:]) == 16 {
		return "texels of 16 bits"
	}
	return "a header with an unusual size, depth, palette or offset"
}
