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
)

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
	case at(bytes.TrimLeft(bytes.TrimPrefix(head, []byte(BOM)), " \t\r\n"), 0, "{"):
		return JSON
	}
	return Foreign
}

var undecoded = []struct {
	offset      int
	magic, name string
}{
	{0, "\xabKTX 20", "KTX2"}, {0, "\xabKTX 11", "KTX"}, {0, "DDS ", "DDS"}, {8, "WEBP", "WebP"},
	{4, "ftypavif", "AVIF"}, {0, "GIF8", "GIF"}, {0, "#?RADIANCE", "Radiance HDR"}, {0, "v/1\x01", "OpenEXR"},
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
	for _, u := range undecoded {
		if at(head, u.offset, u.magic) {
			return fmt.Errorf("it is a %s image, not %s: %w", u.name, wanted, errors.ErrUnsupported)
		}
	}
	return fmt.Errorf("it is not %s: it starts with %q", wanted, head[:min(len(head), 12)])
}
