package blocks

import "bytes"

// bptcIndices gives, by the bits of an index, the one that is nearest to each weight.
var bptcIndices = [5][256]uint8{2: nearestCodes(bptcWeights[2][:4], 64), 4: nearestCodes(bptcWeights[4][:], 64)}

// bptcFit is a line whose endpoints a mode can store, with the texels' weights on it.
type bptcFit struct {
	line
	weights   [16]uint8
	indexBits int
	missed    colour
}

// fitBPTC starts from a line, and improves it once. round gives the nearest endpoint that can be stored.
func fitBPTC(texels *[16]colour, l line, top int64, indexBits int, round func(colour) colour) (best bptcFit) {
	for pass := range 2 {
		if pass > 0 {
			l = lineFor(texels[:], best.weights[:], top)
		}
		f := bptcFit{line: line{round(l.from), round(l.to)}, indexBits: indexBits}
		f.place(f.weights[:], texels[:])
		for i, w := range f.weights {
			f.weights[i] = bptcWeights[indexBits][bptcIndices[indexBits][w]]
		}
		if f.missed = f.miss(texels[:], f.weights[:]); pass == 0 || f.missed.sum() < best.missed.sum() {
			best = f
		}
		if best.missed.sum() <= 16 {
			break
		}
	}
	if best.weights[0] > 32 { // the anchor's index has no top bit
		best.from, best.to = best.to, best.from
		for i, w := range best.weights {
			best.weights[i] = 64 - w
		}
	}
	return best
}

func (w *bitWriter) putIndices(f *bptcFit) {
	for i, weight := range f.weights {
		w.put(int64(bptcIndices[f.indexBits][weight]), f.indexBits-1+min(i, 1))
	}
}

// encodeBC7 uses mode 6, which has one line, or mode 5, in which one channel has a line of its own.
func encodeBC7(dst, tile []byte) {
	var texels, rest, alone [16]colour
	readColours(texels[:], tile)
	if bytes.Equal(tile[4:], tile[:60]) {
		encodeBC7Solid(dst, texels[0])
		return
	}
	one := fitBPTC(&texels, lineThrough(texels[:], 255), 255, 4, roundSharingLowBit)
	if one.missed.sum() > 64 { // an error of about one in each channel is not worth the time
		channel := one.missed.worst()
		if one.from.a != one.to.a {
			channel = 3
		}
		splitChannel(rest[:], alone[:], texels[:], channel)
		three := fitBPTC(&rest, lineThrough(rest[:], 255), 255, 2, roundToSevenBits)
		fourth := fitBPTC(&alone, lineThrough(alone[:], 255), 255, 2, func(c colour) colour { return c })
		if three.missed.sum()+fourth.missed.sum() < one.missed.sum() {
			storeBC7Mode5(dst, &three, &fourth, channel)
			return
		}
	}
	var w bitWriter
	w.put(1<<6, 7)
	from, to := one.from.channels(), one.to.channels()
	for c := range 4 {
		w.put(from[c]>>1|to[c]>>1<<7, 14)
	}
	w.put(from[0]&1|to[0]&1<<1, 2)
	w.putIndices(&one)
	w.store(dst)
}

// encodeBC7Solid keeps one colour exactly. What seven bits cannot hold lies a third of the way to their next value.
func encodeBC7Solid(dst []byte, c colour) {
	near, alpha := roundToSevenBits(c), colour{a: c.a}
	three := bptcFit{line: line{near, near.plus(c.minus(near).times(2))}, indexBits: 2}
	fillTile(three.weights[:], bptcWeights[2][1:2])
	storeBC7Mode5(dst, &three, &bptcFit{line: line{alpha, alpha}, indexBits: 2}, 3)
}

// storeBC7Mode5 writes a block in which the given channel trades places with alpha.
func storeBC7Mode5(dst []byte, three, fourth *bptcFit, channel int) {
	var w bitWriter
	w.put(1<<5, 6)
	w.put(int64(channel+1), 2)
	from, to := three.from.channels(), three.to.channels()
	from[channel], to[channel] = from[3], to[3]
	for c := range 3 {
		w.put(from[c]>>1|to[c]>>1<<7, 14)
	}
	w.put(fourth.from.sum()|fourth.to.sum()<<8, 16)
	w.putIndices(three)
	w.putIndices(fourth)
	w.store(dst)
}

func roundToSevenBits(c colour) colour { return c.each(func(v int64) int64 { return v&^1 | v>>7 }) }

// roundSharingLowBit makes all channels even or all odd. What is opaque or clear stays so.
func roundSharingLowBit(c colour) colour {
	if odd := c.r&1 + c.g&1 + c.b&1 + c.a&1; c.a == 255 || c.a != 0 && odd > 2 {
		return colour{c.r | 1, c.g | 1, c.b | 1, c.a | 1}
	}
	return colour{c.r &^ 1, c.g &^ 1, c.b &^ 1, c.a &^ 1}
}

// encodeBC6H uses the most precise mode of one subset that can span the block.
// It fits the bits of the half floats, so its errors are relative ones.
func encodeBC6H(dst, tile []byte) {
	var texels [16]colour
	for i := range texels {
		t := tile[8*i:]
		texels[i] = colour{r: bc6Value(le.Uint16(t)), g: bc6Value(le.Uint16(t[2:])), b: bc6Value(le.Uint16(t[4:]))}
	}
	l := lineThrough(texels[:], 0xffff)
	for _, mode := range [...]int64{15, 11, 7, 3} {
		m := &bc6Modes[mode]
		shift, offsets := 16-m.first, m.others[0] != m.first
		spans := func(l line) bool {
			return !offsets || l.to.shifted(shift).minus(l.from.shifted(shift)).largest() < 1<<(m.others[0]-1)
		}
		if !spans(l) {
			continue
		}
		f := fitBPTC(&texels, l, 0xffff, 4, func(c colour) colour {
			return c.each(func(v int64) int64 { return int64(bc6Widen(int(v>>shift), m.first, false)) })
		})
		if !spans(f.line) {
			continue
		}
		from, to := f.from.shifted(shift), f.to.shifted(shift)
		if offsets {
			to = to.minus(from)
		}
		ends := [2][4]int64{from.channels(), to.channels()}
		var w bitWriter
		w.put(mode, 5)
		for _, field := range bc6Fields()[mode] {
			w.put(ends[field.end][field.channel]>>field.shift, field.bits)
		}
		w.putIndices(&f)
		w.store(dst)
		return
	}
}

// bc6Value returns the 16 bits that decode to a half float. What is negative or no number becomes zero, and infinity the largest.
func bc6Value(half uint16) int64 {
	if half > 0x7c00 {
		return 0
	}
	return (int64(min(half, 0x7bff))*64 + 30) / 31
}
