// Package radiance decodes Radiance HDR files.
package radiance

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

const maxHeader = 64 << 10

// Header is the text that starts a file.
type Header struct {
	Width, Height int
	length        int64
	xyz           bool
	// A file is lines of texels. The steps are in texels of the result.
	lines, points              int
	first, lineStep, pointStep int
}

// Parse reads the header.
func Parse(file io.Reader) (Header, error) {
	var h Header
	r := bufio.NewReader(io.LimitReader(file, maxHeader))
	for ended := false; ; {
		line, err := r.ReadString('\n')
		if h.length += int64(len(line)); h.length == maxHeader {
			return h, fmt.Errorf("its header is over the limit of %d bytes", maxHeader)
		}
		if err != nil {
			return h, err
		}
		line = strings.TrimSpace(line)
		switch format, isFormat := strings.CutPrefix(line, "FORMAT="); {
		case line == "":
			ended = true
		case ended:
			err := h.orient(line)
			return h, err
		case isFormat:
			format = strings.TrimSpace(format)
			if h.xyz = format == "32-bit_rle_xyze"; !h.xyz && format != "32-bit_rle_rgbe" {
				return h, fmt.Errorf("the format %.40q: %w", format, errors.ErrUnsupported)
			}
		}
	}
}

// orient reads a line such as "-Y 480 +X 640". Y points up.
func (h *Header) orient(line string) error {
	bad := fmt.Errorf("its size is %.40q, not like \"-Y 480 +X 640\"", line)
	f := strings.Fields(line)
	if len(f) != 4 {
		return bad
	}
	var counts, steps [2]int
	for i := range counts {
		n, err := strconv.ParseUint(f[2*i+1], 10, 24)
		if counts[i] = int(n); err != nil {
			return bad
		}
		switch f[2*i] {
		case "+X", "-X":
			h.Width = counts[i]
		case "+Y", "-Y":
			h.Height = counts[i]
		}
	}
	if h.Width == 0 || h.Height == 0 {
		return bad
	}
	for i := range steps {
		steps[i] = map[string]int{"+X": 1, "-X": -1, "-Y": h.Width, "+Y": -h.Width}[f[2*i]]
		h.first -= min(steps[i], 0) * (counts[i] - 1)
	}
	h.lines, h.points, h.lineStep, h.pointStep = counts[0], counts[1], steps[0], steps[1]
	return nil
}

// Room returns the most texels that a file of the given size is taken to hold:
// 256 for every 4 bytes, which only chained runs of the old encoding can beat.
func (h Header) Room(size int64) int64 { return (size - h.length) * 64 }

// Decode writes the picture to dst as RGBA of 32-bit floats, top row first. file is at its start.
func (h Header) Decode(dst []byte, file io.Reader) error {
	r := bufio.NewReaderSize(file, 64<<10)
	if _, err := r.Discard(int(h.length)); err != nil {
		return err
	}
	var scale [256]float32
	for e := 1; e < len(scale); e++ {
		scale[e] = float32(math.Ldexp(1, e-136))
	}
	line := make([][4]byte, h.points)
	for y := range h.lines {
		if err := readLine(line, r); err != nil {
			return fmt.Errorf("line %d: %w", y, err)
		}
		for x, p := range line {
			s := scale[p[3]]
			c := [4]float32{float32(p[0]) * s, float32(p[1]) * s, float32(p[2]) * s, 1}
			if h.xyz {
				c = fromXYZ(float64(c[0]), float64(c[1]), float64(c[2]))
			}
			texel := dst[16*(h.first+y*h.lineStep+x*h.pointStep):][:16]
			for i, v := range c {
				binary.LittleEndian.PutUint32(texel[4*i:], math.Float32bits(v))
			}
		}
	}
	return nil
}

// Skim fails unless the file holds the whole lines among so many texels. file is at its start.
func (h Header) Skim(file io.Reader, texels int64) error {
	if h.lines = int(texels) / h.points; h.lines == 0 {
		return nil
	}
	h.first, h.lineStep, h.pointStep = 0, 0, 0 // every texel goes to one place
	return h.Decode(make([]byte, 16), file)
}

// fromXYZ converts to the primaries of sRGB.
func fromXYZ(x, y, z float64) [4]float32 {
	dot := func(a, b, c float64) float32 {
		sum := float64(a*x) + float64(b*y) + float64(c*z) // converted, so that no processor fuses the steps
		return float32(min(max(sum, 0), math.MaxFloat32))
	}
	return [4]float32{dot(3.2406, -1.5372, -0.4986), dot(-0.9689, 1.8758, 0.0415), dot(0.0557, -0.2040, 1.0570), 1}
}

var errRun = errors.New("a run is empty or does not fit in the line")

func readLine(line [][4]byte, r *bufio.Reader) error {
	mark, err := r.Peek(4)
	if err != nil {
		return err
	}
	if len(line) < 8 || len(line) > 0x7fff || mark[0] != 2 || mark[1] != 2 || mark[2] >= 0x80 {
		return readFlat(line, r)
	}
	if n := int(binary.BigEndian.Uint16(mark[2:])); n != len(line) {
		return fmt.Errorf("it has %d texels, not %d", n, len(line))
	}
	_, _ = r.Discard(4) // They were peeked.
	for ch := range 4 {
		for rest := line; len(rest) > 0; {
			count, err := r.ReadByte()
			if err != nil {
				return err
			}
			n, stored, step := int(count), int(count), 1
			if count > 128 {
				n, stored, step = n-128, 1, 0
			}
			if n == 0 || n > len(rest) {
				return errRun
			}
			values, err := r.Peek(stored)
			if err != nil {
				return err
			}
			for i := range n {
				rest[i][ch] = values[i*step]
			}
			_, _ = r.Discard(stored)
			rest = rest[n:]
		}
	}
	return nil
}

// readFlat reads whole texels, of which (1, 1, 1, n) repeats the one before.
func readFlat(line [][4]byte, r *bufio.Reader) error {
	for x, shift := 0, 0; x < len(line); {
		if _, err := io.ReadFull(r, line[x][:]); err != nil {
			return err
		}
		p := line[x]
		if p[0] != 1 || p[1] != 1 || p[2] != 1 || x == 0 {
			x, shift = x+1, 0
			continue
		}
		n := int(p[3]) << shift
		if shift > 16 || n > len(line)-x {
			return errRun
		}
		for range n {
			line[x] = line[x-1]
			x++
		}
		shift += 8
	}
	return nil
}
