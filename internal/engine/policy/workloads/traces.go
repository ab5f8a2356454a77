// Package workloads has seeded traces of texture use, and the reference
// policies that eviction is measured against. Capacities count textures.
package workloads

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Trace is the ids that each frame uses. They are dense from 0, and no frame
// has one twice.
type Trace [][]uint32

// IDs returns one more than the largest id.
func (t Trace) IDs() int {
	n := 0
	for _, frame := range t {
		for _, id := range frame {
			n = max(n, int(id)+1)
		}
	}
	return n
}

// Shifted returns t with every id raised by offset, as a scene that shares
// fewer textures, or none, with t.
func (t Trace) Shifted(offset int) Trace {
	out := make(Trace, len(t))
	for i, frame := range t {
		for _, id := range frame {
			out[i] = append(out[i], id+uint32(offset))
		}
	}
	return out
}

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// shuffled returns the ids under n in an order that tells a policy nothing.
func shuffled(r *rand.Rand, n int) []uint32 {
	ids := make([]uint32, n)
	for i, id := range r.Perm(n) {
		ids[i] = uint32(id)
	}
	return ids
}

// Loop is 20 laps of a track with 10% more textures than capacity.
func Loop(capacity, perFrame int, seed uint64) Trace {
	return Laps(capacity+capacity/10, 20, perFrame, perFrame, seed)
}

// Laps goes round a track of so many textures. A frame uses perFrame in a row,
// and the next frame starts step further on.
func Laps(textures, laps, perFrame, step int, seed uint64) Trace {
	ids := shuffled(random(seed), textures)
	var t Trace
	for at := 0; at < laps*textures; at += step {
		frame := make([]uint32, min(perFrame, textures, laps*textures-at))
		for i := range frame {
			frame[i] = ids[(at+i)%textures]
		}
		t = append(t, frame)
	}
	return t
}

// Zipf makes 60 times capacity independent draws, perFrame to a frame, from 4
// times capacity textures, of which the nth most popular has weight n^-0.9.
func Zipf(capacity, perFrame int, seed uint64) Trace {
	r := random(seed)
	ids := shuffled(r, 4*capacity)
	cumulative := make([]float64, len(ids))
	total := 0.0
	for i := range cumulative {
		total += math.Pow(float64(i+1), -0.9)
		cumulative[i] = total
	}
	t := make(Trace, 60*capacity/perFrame)
	for i := range t {
		for range perFrame {
			rank, _ := slices.BinarySearch(cumulative, r.Float64()*total)
			if !slices.Contains(t[i], ids[rank]) {
				t[i] = append(t[i], ids[rank])
			}
		}
	}
	return t
}

// FlyThrough wanders over a square world of about 4 times capacity tiles, which
// wraps at its edges, for 20 times capacity frames. The camera moves half a
// tile a frame, turns at random, and uses the perFrame tiles around it.
func FlyThrough(capacity, perFrame int, seed uint64) Trace {
	r := random(seed)
	side := int(math.Ceil(math.Sqrt(float64(4 * capacity))))
	ids := shuffled(r, side*side)
	view := nearest(side, perFrame)
	wrap := func(i int) int { return (i%side + side) % side }
	var x, y, heading float64
	t := make(Trace, 20*capacity)
	for i := range t {
		heading += 0.3 * r.NormFloat64()
		x += math.Cos(heading) / 2
		y += math.Sin(heading) / 2
		t[i] = make([]uint32, len(view))
		for k, o := range view {
			t[i][k] = ids[wrap(int(math.Floor(y))+o.y)*side+wrap(int(math.Floor(x))+o.x)]
		}
	}
	return t
}

type offset struct{ x, y int }

// nearest returns the n tiles closest to the middle of a square.
func nearest(side, n int) []offset {
	all := make([]offset, side*side)
	for i := range all {
		all[i] = offset{i%side - side/2, i/side - side/2}
	}
	slices.SortStableFunc(all, func(a, b offset) int { return a.x*a.x + a.y*a.y - b.x*b.x - b.y*b.y })
	return all[:min(n, len(all))]
}
