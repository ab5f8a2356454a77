package texels

import (
	"errors"
	"fmt"
	"io"
)

// Codec reads a kind of picture whose decoder a program opts into.
type Codec struct {
	Size func(file *io.SectionReader) (width, height int, err error)
	// Decode fills dst with RGBA of 8 bits.
	Decode func(dst, file []byte, width, height int) error
}

// LinkedAVIF is set by package loader/avif as the program starts, if that is linked.
var LinkedAVIF *Codec

func openAVIF(file *io.SectionReader) (picture, error) {
	if LinkedAVIF == nil {
		return picture{}, fmt.Errorf("that needs the program to import github.com/resmgr/resmgr/loader/avif: %w", errors.ErrUnsupported)
	}
	width, height, err := LinkedAVIF.Size(file)
	// A flat picture of any size takes a few bytes.
	p := picture{width: width, height: height, room: maxTexels}
	p.decode = func(dst []byte, file *io.SectionReader) error {
		data, err := slurp(file)
		if err != nil {
			return err
		}
		return LinkedAVIF.Decode(dst, data, width, height)
	}
	return p, err
}
