// Package sniff tells what a file is by its first bytes.
package sniff

import (
	"bytes"
	"errors"
	"fmt"
)

// HeadSize is how many of a file's first bytes are enough to tell it by.
const HeadSize = 512

// Kind is a kind of file that the loader reads.
type Kind int

// The kinds of file.
const (
	Foreign Kind = iota
	PNG
	JPEG
	GLB
	JSON
	KTX2
	KTX1
	DDS
	TGA
	HDR
	WebP
	ASTC
	Basis
	BMP
	TIFF
	AVIF
)

func (k Kind) String() string {
	return [...]string{"foreign", "PNG", "JPEG", "GLB", "JSON", "KTX2", "KTX1", "DDS", "TGA", "HDR", "WebP", "ASTC", "Basis", "BMP", "TIFF", "AVIF"}[k]
}

// Image reports whether k is a kind of image or texture file.
func (k Kind) Image() bool { return k != Foreign && k != GLB && k != JSON }

// BOM is the UTF-8 byte order mark, which glTF forbids and some exporters write.
const BOM = "\xef\xbb\xbf"

func at(data []byte, offset int, magic string) bool {
	return len(data) >= offset && bytes.HasPrefix(data[offset:], []byte(magic))
}

// Of returns the kind of the file that starts with head.
func Of(head []byte) Kind {
	switch {
	case at(head, 0, "\x89PNG"):
		return PNG
	case at(head, 0, "\xff\xd8"):
		return JPEG
	case at(head, 0, "glTF"):
		return GLB
	case at(head, 0, "\xabKTX 20"):
		return KTX2
	case at(head, 0, "\xabKTX 11"):
		return KTX1
	case at(head, 0, "DDS "):
		return DDS
	case at(head, 0, "RIFF") && at(head, 8, "WEBP"):
		return WebP
	case at(head, 0, "#?RADIANCE"), at(head, 0, "#?RGBE"), at(head, 0, "#?") && bytes.Contains(head, []byte("\nFORMAT=32-bit_rle_")):
		return HDR
	case at(head, 0, "\x13\xab\xa1\x5c"):
		return ASTC
	case at(head, 0, "sB") && at(head, 4, "M\x00"): // the size of the header
		return Basis
	case at(head, 0, "BM") && at(head, 15, "\x00\x00\x00") && head[14] >= 12: // text may start with the two letters
		return BMP
	case at(head, 0, "II*\x00"), at(head, 0, "MM\x00*"), at(head, 0, "II+\x00"), at(head, 0, "MM\x00+"):
		return TIFF
	case avif(head):
		return AVIF
	case targa(head):
		return TGA
	case at(bytes.TrimLeft(bytes.TrimPrefix(head, []byte(BOM)), " \t\r\n"), 0, "{"):
		return JSON
	}
	return Foreign
}

// avif reports whether the file's first box lists AVIF among its brands.
func avif(h []byte) bool {
	if !at(h, 0, "\x00\x00\x00") || !at(h, 4, "ftyp") {
		return false
	}
	for brand := 8; brand < int(h[3]); brand += 4 {
		if at(h, brand, "avif") || at(h, brand, "avis") {
			return true
		}
	}
	return false
}

// targa reports whether every field of a TGA header is in range, as the format has no magic.
func targa(h []byte) bool {
	if len(h) < 18 || h[1] > 1 || h[12]|h[13] == 0 || h[14]|h[15] == 0 || h[17]&0xc0 != 0 || h[17]&15 > 8 {
		return false
	}
	colour := func(bits byte) bool { return bits == 15 || bits == 16 || bits == 24 || bits == 32 }
	palette := h[1] == 1 && h[5]|h[6] != 0 && colour(h[7])
	const runLength = 8
	switch bits := h[16]; h[2] &^ runLength {
	case 1:
		return palette && (bits == 8 || bits == 16)
	case 2:
		return (h[1] == 0 || palette) && colour(bits)
	case 3:
		return (h[1] == 0 || palette) && (bits == 8 || bits == 16)
	}
	return false
}

var undecoded = []struct {
	offset      int
	magic, name string
}{
	{0, "GIF8", "GIF"}, {0, "v/1\x01", "OpenEXR"},
}

// Pointer returns an error if head starts a Git LFS pointer.
func Pointer(head []byte) error {
	if at(head, 0, "version https://git-lfs") {
		return errors.New("it is a Git LFS pointer, not the content: run `git lfs pull`")
	}
	return nil
}

// Refuse explains why the file that starts with head is not the wanted kind.
func Refuse(head []byte, wanted string) error {
	if len(head) == 0 {
		return fmt.Errorf("it is empty, not %s", wanted)
	}
	if err := Pointer(head); err != nil {
		return err
	}
	if kind := Of(head); kind.Image() {
		return fmt.Errorf("it is a %v image, not %s", kind, wanted)
	}
	for _, u := range undecoded {
		if at(head, u.offset, u.magic) {
			return fmt.Errorf("it is a %s image, not %s: %w", u.name, wanted, errors.ErrUnsupported)
		}
	}
	return fmt.Errorf("it is not %s: it starts with %q", wanted, head[:min(len(head), 12)])
}
