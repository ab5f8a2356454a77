package sim

import (
	"slices"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats/codec"
)

// scratch is the rows that filtering works in, kept so that it allocates nothing.
type scratch struct {
	bytes      []byte
	sum, mixed []float64
}

// A tap is one source texel's share in a result, along one axis.
type tap struct {
	at     uint64
	weight float64
}

// taps gives the two texels around the centre of texel i, when a side goes
// from one length to another: the linear filter of vkCmdBlitImage.
func taps(i, from, to uint32) [2]tap {
	centre := (float64(i)+0.5)*float64(from)/float64(to) - 0.5
	first := uint64(centre)
	share := centre - float64(first)
	return [2]tap{{first, 1 - share}, {min(first+1, uint64(from-1)), share}}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// filter makes one level of a texture from the level before.
func (w *scratch) filter(s *driver.Spec, level int, in place) {
	c := codec.Of(s.Format)
	from, to := s.Level(level-1), s.Level(level)
	pitch, _, _ := from.Rows(s.Format)
	rowBytes, _, _ := to.Rows(s.Format)
	src, dst := in.offset+s.LevelOffset(level-1), in.offset+s.LevelOffset(level)
	w.bytes = resize(w.bytes, int(pitch))
	w.sum, w.mixed = resize(w.sum, int(from.Width)*c.Channels()), resize(w.mixed, int(to.Width)*c.Channels())
	for slice := range to.Layers * to.Depth {
		firstSlice := uint64(slice / to.Depth * from.Depth)
		for y := range to.Height {
			clear(w.sum)
			for _, tz := range taps(slice%to.Depth, from.Depth, to.Depth) {
				for _, ty := range taps(y, from.Height, to.Height) {
					if weight := tz.weight * ty.weight; weight != 0 {
						in.block.read(src+((firstSlice+tz.at)*uint64(from.Height)+ty.at)*pitch, w.bytes)
						c.Add(w.sum, w.bytes, weight)
					}
				}
			}
			w.mixAcross(from.Width, to.Width, c.Channels())
			c.Encode(w.bytes[:rowBytes], w.mixed)
			in.block.write(dst, w.bytes[:rowBytes])
			dst += rowBytes
		}
	}
}

func (w *scratch) mixAcross(from, to uint32, channels int) {
	clear(w.mixed)
	for x := range to {
		out := w.mixed[int(x)*channels:][:channels]
		for _, t := range taps(x, from, to) {
			if t.weight == 0 { // Zero times infinity is not zero.
				continue
			}
			for i, v := range w.sum[int(t.at)*channels:][:channels] {
				out[i] += float64(v * t.weight) // not fused: see codec.Add
			}
		}
	}
}
