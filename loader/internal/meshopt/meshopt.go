// Package meshopt decodes the buffer views of EXT_meshopt_compression and
// KHR_meshopt_compression. It follows the text of the second, which includes
// the first, and uses its terms.
//
// A stream is a header byte, a body and a tail. It does not say how many
// elements it holds: the scene does. Decoding allocates only the filters' tables, once.
package meshopt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

var le = binary.LittleEndian

var (
	errShort = errors.New("the stream ends before its last element")
	errLong  = errors.New("the stream goes on after its last element")
)

// Check tells whether a stream of stored bytes could decode to size bytes in
// the given way, so that a caller can refuse it before allocating them.
func Check(size, stored, stride int64, mode, filter string) error {
	if stride < 1 || size%stride != 0 {
		return fmt.Errorf("byteStride %d does not divide %d bytes", stride, size)
	}
	count := size / stride
	var least int64
	switch mode {
	case "ATTRIBUTES":
		if stride%4 != 0 || stride > maxStride {
			return fmt.Errorf("byteStride is %d, but ATTRIBUTES needs a multiple of 4, up to %d", stride, maxStride)
		}
		// A block in which nothing changes still has its control header.
		each := int64(blockElements(int(stride)))
		least = 1 + (count+each-1)/each*(stride/4) + max(stride, minTail1)
	case "TRIANGLES":
		if count%3 != 0 {
			return fmt.Errorf("count is %d, but TRIANGLES needs a multiple of 3", count)
		}
		least = 1 + count/3 + trianglesTail
	case "INDICES":
		least = 1 + count + indicesTail
	default:
		return fmt.Errorf("mode is %.20q, not ATTRIBUTES, TRIANGLES or INDICES", mode)
	}
	f, known := filters[filter]
	switch {
	case mode != "ATTRIBUTES" && stride != 2 && stride != 4:
		return fmt.Errorf("byteStride is %d, but %s needs 2 or 4", stride, mode)
	case !known:
		return fmt.Errorf("filter is %.20q, not NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR", filter)
	case mode != "ATTRIBUTES" && filter != "NONE":
		return fmt.Errorf("filter is %s, but %s takes none", filter, mode)
	case f.strides != nil && !slices.Contains(f.strides, stride):
		return fmt.Errorf("byteStride is %d, but the filter %s needs one of %d", stride, filter, f.strides)
	case stored < least:
		return fmt.Errorf("byteLength is %d, but a count of %d needs at least %d", stored, count, least)
	}
	return nil
}

// Decode fills dst with the elements of src, and applies the filter. Mode and
// filter are glTF's words. It is safe from any goroutine.
func Decode(dst, src []byte, stride int, mode, filter string) error {
	if err := Check(int64(len(dst)), int64(len(src)), int64(stride), mode, filter); err != nil {
		return err
	}
	switch header := src[0]; {
	case mode == "ATTRIBUTES" && (header == attributesHeader0 || header == attributesHeader1):
		return decodeAttributes(dst, src, stride, filters[filter].apply)
	case mode == "TRIANGLES" && header == trianglesHeader:
		return decodeTriangles(dst, src, stride)
	case mode == "INDICES" && header == indicesHeader:
		return decodeIndices(dst, src, stride)
	}
	return fmt.Errorf("the stream starts with %#02x, which is no known version of %s", src[0], mode)
}
