package fastjpeg

import "image"

// maxScans bounds the passes over a picture, since one can take only a few bytes.
const maxScans = 500

// pass is one scan of a progressive picture.
type pass struct {
	*bitReader
	first, last int // coefficients, in the order of the file
	shift       int
	refining    bool
	empty       int // how many more blocks have no new coefficient
}

// prepare takes the progressive pictures that image/jpeg misreads. In a scan of
// subsampled luma alone, it counts the restart interval in units, not in blocks.
func (d *decoder) prepare() bool {
	if d.interval == 0 || !d.readFrame() || d.components[0].h == 1 {
		return false
	}
	across, down := d.units()
	for i := range d.components {
		c := &d.components[i]
		c.blocks = make([][64]int16, across*c.h*down*c.v)
	}
	return true
}

// members returns the components that a scan header names.
func (d *decoder) members(scan []byte) (found []*component) {
	if len(scan) < 6 || len(scan) != 4+2*int(scan[0]) {
		return nil
	}
	for i, list := 0, scan[1:len(scan)-3]; len(list) > 0; i++ {
		if i == len(d.components) || list[1]&^0x33 != 0 {
			return nil
		}
		if c := &d.components[i]; c.id == list[0] {
			c.dc, c.ac = &d.tables[0][list[1]>>4], &d.tables[1][list[1]&3]
			found, list = append(found, c), list[2:]
		}
	}
	return found
}

// progress adds a scan to the coefficients, and returns data from the next marker on.
func (d *decoder) progress(scan, data []byte) (rest []byte, ok bool) {
	if d.scans++; d.scans > maxScans || d.scans == 1 && !d.prepare() {
		return nil, false
	}
	members := d.members(scan)
	if members == nil {
		return nil, false
	}
	band := scan[len(scan)-3:]
	p := pass{bitReader: &d.bits, first: int(band[0]), last: int(band[1]), shift: int(band[2] & 15), refining: band[2]>>4 != 0}
	if p.first > p.last || p.last > 63 || p.first == 0 && p.last > 0 || p.first > 0 && len(members) > 1 {
		return nil, false
	}
	units, down := d.units()
	across, alone := units, len(members) == 1
	if alone && members[0] == &d.components[0] {
		across, down = (d.width+7)/8, (d.height+7)/8
	}
	rest = data
	var marker byte
	for unit := range across * down {
		if unit == 0 || d.interval > 0 && unit%d.interval == 0 {
			if unit > 0 && marker != rst0+byte(unit/d.interval-1)%8 {
				return nil, false
			}
			marker, rest = d.bits.load(rest)
			p.empty, d.components[0].last, d.components[1].last, d.components[2].last = 0, 0, 0, 0
		}
		for _, c := range members {
			h, v := c.h, c.v
			if alone {
				h, v = 1, 1
			}
			for i := range h * v {
				b := &c.blocks[(unit/across*v+i/h)*units*c.h+unit%across*h+i%h]
				if !p.add(c, b) || p.at > p.end {
					return nil, false
				}
			}
		}
	}
	if marker == 0 {
		return nil, false
	}
	return data[len(data)-len(rest)-2:], true
}

func (p *pass) peek() uint64 {
	at := min(p.at, p.end)
	return be.Uint64(p.data[at/8:]) << (at % 8)
}

func (p *pass) take(bits int) int {
	v := p.peek() >> (64 - bits)
	p.at += uint64(bits)
	return int(v)
}

// signed reads a value, which is negative if its first bit is clear.
func (p *pass) signed(bits int) int {
	v := p.take(bits)
	if 2*v < 1<<bits {
		v += 1 - 1<<bits
	}
	return v
}

func (p *pass) symbol(table *huffman) (run, size int, ok bool) {
	word := p.peek()
	entry := table.quick[word>>(64-quickBits)]
	if entry == 0 {
		entry = table.long(word)
	}
	p.at += uint64(entry >> 8)
	return int(entry >> 4 & 15), int(entry & 15), entry != 0
}

// add reads the pass's part of one block.
func (p *pass) add(c *component, b *[64]int16) bool {
	switch {
	case p.first == 0 && p.refining:
		b[0] |= int16(p.take(1) << p.shift)
		return true
	case p.first == 0:
		run, size, ok := p.symbol(c.dc)
		c.last += int32(p.signed(size))
		b[0] = int16(c.last << p.shift)
		return ok && run == 0
	}
	k := p.first
	for ; p.empty == 0 && k <= p.last; k++ {
		run, size, ok := p.symbol(c.ac)
		if !ok || p.refining && size > 1 {
			return false
		}
		if size == 0 && run < 15 {
			p.empty = 1<<run + p.take(run)
			break
		}
		value := p.signed(size)
		if k = p.skip(b, k, run); k > p.last {
			return false
		}
		b[k] = int16(value << p.shift)
	}
	if p.empty > 0 {
		p.empty--
		p.skip(b, k, len(b))
	}
	return true
}

// skip passes that many zeros from k on, and returns the place of the next.
// When refining, each other coefficient on the way has one more bit.
func (p *pass) skip(b *[64]int16, k, zeros int) int {
	if !p.refining {
		return k + zeros
	}
	for ; k <= p.last && (zeros > 0 || b[k] != 0); k++ {
		if b[k] == 0 {
			zeros--
		} else if p.take(1) != 0 {
			b[k] += (b[k]>>15 | 1) << p.shift
		}
	}
	return k
}

// finish turns the coefficients of all scans into strips.
func (d *decoder) finish(emit func(int, *image.YCbCr)) {
	across, down := d.units()
	strip, rows := d.newStrip(), 8*d.components[0].v
	for y := range down {
		for i, plane := range [...][]byte{strip.Y, strip.Cb, strip.Cr} {
			c := &d.components[i]
			wide := across * c.h
			for n := range wide * c.v {
				var b [64]int32
				for k, value := range &c.blocks[y*wide*c.v+n] {
					b[zigzag[k]] = int32(value) * c.quant[k]
				}
				transform(&b, 0xff, plane[64*wide*(n/wide)+8*(n%wide):], 8*wide)
			}
		}
		strip.Rect.Max = image.Pt(d.width, min(rows, d.height-y*rows))
		emit(y*rows, strip)
	}
}
