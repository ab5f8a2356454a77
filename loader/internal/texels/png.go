package texels

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"image/png"
	"io"
	"strings"

	"github.com/resmgr/resmgr/loader/internal/fastpng"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

const (
	ihdrEnd    = 33
	maxDamaged = 100
	soundEnd   = "\x00\x00\x00\x00IEND\xae\x42\x60\x82"
)

func openPNG(file *io.SectionReader, head []byte, linear bool) (picture, error) {
	damaged, walkErr := damagedChunks(file)
	c, err := png.DecodeConfig(without(file, damaged))
	if err != nil {
		return picture{}, err
	}
	if string(head[12:16]) != "IHDR" {
		return picture{}, fmt.Errorf("it starts with the chunk %q, not IHDR", head[12:16])
	}
	depth, interlaced, start := int64(head[24]), head[28] != 0, string(head[:ihdrEnd])
	bits := depth * int64(fastpng.Channels(head[25]))
	p := picture{width: c.Width, height: c.Height, room: file.Size() * stored.DeflateRatio * 8 / bits}
	if depth == 16 {
		p.format = pixel.RGBA16
	}
	if walkErr == nil {
		p.channels = pngChannels(file, head[25])
	}
	if len(damaged) > 0 {
		var names []string
		for _, d := range damaged {
			names = append(names, d.name)
		}
		p.warning = "a chunk that fails its CRC is left out: " + strings.Join(names, ", ")
	}
	p.decode = func(dst []byte, file *io.SectionReader) error {
		data, err := soundPNG(file, start)
		if err != nil || fastpng.Decode(dst, data) {
			return err
		}
		im, err := decodeWith(c, data, png.DecodeConfig, png.Decode)
		if err == nil {
			err = convert(dst, im)
		}
		if err == nil && depth == 16 && !linear {
			linearize(dst)
		}
		return err
	}
	p.skim = func(file *io.SectionReader, texels int64) error {
		data, err := soundPNG(file, start)
		if err != nil {
			return err
		}
		return fastpng.Skim(data, texels*bits/8)
	}
	if !interlaced {
		p.stream = func(w io.Writer, file *io.SectionReader) error {
			data, err := soundPNG(file, start)
			if err != nil {
				return err
			}
			return fastpng.Rows(data, func(row []byte) error {
				if depth == 16 && !linear {
					linearize(row)
				}
				_, err := w.Write(row)
				return err
			})
		}
	}
	return p, walkErr
}

// pngChannels returns Header.Channels for a file whose chunks are known to end.
func pngChannels(file *io.SectionReader, colourType byte) int {
	head := make([]byte, 8)
	for at := int64(ihdrEnd); string(head[4:]) != "IDAT"; at += 12 + int64(be.Uint32(head)) {
		if stored.Fill(file, head, at) != nil || string(head[4:]) == "tRNS" {
			return 0
		}
	}
	const grey, rgb, paletted, greyAlpha = 0, 2, 3, 4
	return map[byte]int{grey: 1, greyAlpha: 2, rgb: 3, paletted: 3}[colourType]
}

// soundPNG reads a file that must still begin with start, and takes out its damaged ancillary chunks.
func soundPNG(file *io.SectionReader, start string) ([]byte, error) {
	data, err := slurp(file)
	if err != nil {
		return nil, err
	}
	if string(data[:ihdrEnd]) != start {
		return nil, errChanged
	}
	whole := io.NewSectionReader(bytes.NewReader(data), 0, file.Size())
	damaged, err := damagedChunks(whole)
	if err != nil || len(damaged) == 0 {
		return data, err
	}
	return io.ReadAll(without(whole, damaged))
}

// chunk is where a PNG's chunk lies, with its length and CRC.
type chunk struct {
	name       string
	start, end int64
}

func without(file *io.SectionReader, chunks []chunk) io.Reader {
	var parts []io.Reader
	var at int64
	for _, c := range chunks {
		parts, at = append(parts, io.NewSectionReader(file, at, c.start-at)), c.end
		if c.name == "IEND" {
			return io.MultiReader(append(parts, strings.NewReader(soundEnd))...)
		}
	}
	return io.MultiReader(append(parts, io.NewSectionReader(file, at, file.Size()-at))...)
}

// damagedChunks returns the chunks that fail their CRCs, of those that the picture can do without.
// It goes on to IEND, and so finds a file that is cut off, but reads no image data.
func damagedChunks(file *io.SectionReader) (damaged []chunk, err error) {
	const lowerCase = 0x20
	var afterData bool
	head, buffer := make([]byte, 8), make([]byte, 4096)
	for c := (chunk{end: 8}); c.name != "IEND"; {
		if err := stored.Fill(file, head, c.end); err != nil {
			return damaged, err
		}
		c = chunk{string(head[4:]), c.end, c.end + 12 + int64(be.Uint32(head))}
		switch {
		case strings.ContainsFunc(c.name, func(r rune) bool { return r|lowerCase < 'a' || r|lowerCase > 'z' }):
			return damaged, fmt.Errorf("it is cut off or corrupt: no chunk starts at byte %d", c.start)
		case c.end > file.Size():
			return damaged, io.ErrUnexpectedEOF
		case c.name == "IDAT":
			if afterData && len(damaged) > 0 && damaged[len(damaged)-1].end == c.start {
				return damaged, fmt.Errorf("its image data is damaged before byte %d", c.start)
			}
			afterData = true
		case c.name[0]&lowerCase != 0 || c.name == "IEND":
			sum := crc32.NewIEEE()
			if _, err := io.CopyBuffer(sum, io.NewSectionReader(file, c.start+4, c.end-c.start-8), buffer); err != nil {
				return damaged, err
			}
			if err := stored.Fill(file, head[:4], c.end-4); err != nil {
				return damaged, err
			}
			if sum.Sum32() != be.Uint32(head) {
				damaged = append(damaged, c)
			}
			if len(damaged) > maxDamaged {
				return damaged, fmt.Errorf("over %d of its chunks fail their CRCs", maxDamaged)
			}
		}
	}
	return damaged, nil
}
