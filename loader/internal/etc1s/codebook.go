// Package etc1s decodes BasisLZ, as the KTX 2.0 specification gives it, and
// turns its ETC1S blocks into those of other formats.
//
// A block has an endpoint, which is a base colour and an intensity that together
// make four colours along the grey axis, and a selector, which picks one of the
// four for each of its 16 texels. A file has one Codebook of both. A Slice names
// an endpoint and a selector for each block of an image, and a second, grey
// slice may hold the image's alpha. A Writer makes texels or blocks of them.
package etc1s

import (
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/formats/blocks"
)

// shade is one channel of an endpoint: five bits of base above three of intensity.
type shade uint8

// values returns the four values that a selector picks from, in rising order.
func (s shade) values() (v [4]int) {
	small, large := int(blocks.ETCModifiers[s&7][0]), int(blocks.ETCModifiers[s&7][1])
	base := int(s&^7 | s>>5)
	return [4]int{max(base-large, 0), max(base-small, 0), min(base+small, 255), min(base+large, 255)}
}

// endpoint has red, green and blue. The fourth byte only pads it.
type endpoint [4]shade

type selector struct {
	// picks has two bits for each texel, in row order.
	picks uint32
	// used has a bit for each of the four values that some texel picks.
	used uint8
}

// Codebook is what all slices of a file share. It is safe for concurrent use.
type Codebook struct {
	endpoints []endpoint
	selectors []selector

	predictions, deltas, picks, runs code
	history                          int
}

// Footprint estimates the most bytes that a Codebook of these sizes and one Writer of it hold.
func Footprint(endpoints, selectors uint16, alpha bool) int64 {
	// An endpoint has its own bytes and 16 lines, and with alpha ASTC keeps three sets of lines.
	const huffmanTables, perSelector, ownBytes, linesBytes = 768 << 10, 8, 4, 16 * 8
	perEndpoint := int64(ownBytes + linesBytes)
	if alpha {
		perEndpoint += 2 * linesBytes
	}
	return huffmanTables + perEndpoint*int64(endpoints) + perSelector*int64(selectors)
}

// NewCodebook decodes the three global sections of a file.
func NewCodebook(endpointCount, selectorCount uint16, endpoints, selectors, tables []byte) (*Codebook, error) {
	if endpointCount == 0 || selectorCount == 0 {
		return nil, errors.New("its codebook is empty")
	}
	c := &Codebook{endpoints: make([]endpoint, endpointCount), selectors: make([]selector, selectorCount)}
	for _, section := range []struct {
		name string
		data []byte
		read func(*stream) error
	}{{"endpoints", endpoints, c.readEndpoints}, {"selectors", selectors, c.readSelectors}, {"tables", tables, c.readTables}} {
		s := newStream(section.data)
		err := section.read(&s)
		if s.overran() {
			err = errCutOff
		}
		if err != nil {
			return nil, fmt.Errorf("the codebook's %s: %w", section.name, err)
		}
	}
	return c, nil
}

func (c *Codebook) readEndpoints(s *stream) error {
	var dark, middle, bright, intensities code
	if err := s.readCodes(&dark, &middle, &bright, &intensities); err != nil {
		return err
	}
	grey := s.bits(1) == 1
	intensity, base, seen := 0, [3]int{16, 16, 16}, 0
	for i := range c.endpoints {
		delta := intensities.decode(s)
		intensity, seen = (intensity+delta)&7, seen|delta
		for ch, previous := range base {
			switch {
			case grey && ch > 0:
			case previous < 10:
				delta = dark.decode(s)
			case previous < 22:
				delta = middle.decode(s)
			default:
				delta = bright.decode(s)
			}
			base[ch], seen = (previous+delta)&31, seen|delta
			c.endpoints[i][ch] = shade(base[ch]<<3 | intensity)
		}
	}
	if seen >= noSymbol {
		return errCode
	}
	return nil
}

func (c *Codebook) readSelectors(s *stream) error {
	if s.bits(2) != 0 {
		return fmt.Errorf("they refer to the fixed palette of early encoders: %w", errors.ErrUnsupported)
	}
	var deltas code
	raw := s.bits(1) == 1
	if !raw {
		if err := s.readCodes(&deltas); err != nil {
			return err
		}
	}
	var picks uint32
	for i := range c.selectors {
		if raw || i == 0 {
			picks = uint32(s.bits(16) | s.bits(16)<<16)
		} else {
			for row := range 4 {
				delta := deltas.decode(s)
				if delta > 0xff {
					return errCode
				}
				picks ^= uint32(delta) << (8 * row)
			}
		}
		low, high := picks&ones2, picks>>1&ones2
		c.selectors[i].picks = picks
		for value, texels := range [4]uint32{ones2 &^ (low | high), low &^ high, high &^ low, low & high} {
			c.selectors[i].used |= uint8(min(texels, 1) << value)
		}
	}
	return nil
}

func (c *Codebook) readTables(s *stream) error {
	err := s.readCodes(&c.predictions, &c.deltas, &c.picks, &c.runs)
	c.history = s.bits(13)
	return err
}
