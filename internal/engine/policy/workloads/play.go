package workloads

import "container/heap"

// A Chooser is an eviction policy as Play drives it.
type Chooser interface {
	Touch(id uint32, frame uint64)
	Resident(id uint32, size uint64)
	Evicted(id uint32)
	Victim(before uint64, group int) (id uint32, ok bool)
}

// Play returns the bytes that c uploads over t, starting with nothing resident.
// After each frame it loads what the frame missed, evicting nothing that the
// frame used; what cannot fit stays out. With nil sizes every texture has size 1.
func Play(c Chooser, t Trace, budget uint64, sizes []uint64) (uploaded uint64) {
	held := make([]uint64, t.IDs())
	var used uint64
	for i, ids := range t {
		frame := uint64(i + 1)
		for _, id := range ids {
			c.Touch(id, frame)
		}
		for _, id := range ids {
			if held[id] > 0 {
				continue
			}
			size := uint64(1)
			if sizes != nil {
				size = sizes[id]
			}
			for used+size > budget {
				victim, ok := c.Victim(frame, -1)
				if !ok {
					break
				}
				c.Evicted(victim)
				used -= held[victim]
				held[victim] = 0
			}
			if used+size <= budget {
				c.Resident(id, size)
				held[id] = size
				used += size
				uploaded += size
			}
		}
	}
	return uploaded
}

// LRU is Play for the policy that evicts the least recently used.
func LRU(t Trace, budget uint64, sizes []uint64) uint64 {
	return Play(newRanked(t, func(touch int) int { return touch }), t, budget, sizes)
}

// Farthest is Play for the policy that knows the future and evicts what is next
// used latest. With equal sizes, none uploads less.
func Farthest(t Trace, budget uint64, sizes []uint64) uint64 {
	var next []int // by touch, the frame of that texture's next use
	previous := make([]int, t.IDs())
	for frame, ids := range t {
		for _, id := range ids {
			if p := previous[id]; p > 0 {
				next[p-1] = frame
			}
			next = append(next, len(t))
			previous[id] = len(next)
		}
	}
	return Play(newRanked(t, func(touch int) int { return -next[touch] }), t, budget, sizes)
}

// ranked evicts the texture whose last touch has the lowest rank. It serves
// Play alone: it spares the latest frame's textures and knows no groups.
type ranked struct {
	rankOf   func(touch int) int
	touches  int
	frame    uint64
	spared   []uint32
	textures []texture
	queue    []uint32 // a heap of the resident textures that are not spared
}

type texture struct {
	rank, at         int
	resident, queued bool
}

func newRanked(t Trace, rankOf func(touch int) int) *ranked {
	return &ranked{rankOf: rankOf, textures: make([]texture, t.IDs())}
}

func (r *ranked) Touch(id uint32, frame uint64) {
	if frame > r.frame {
		for _, id := range r.spared {
			if r.textures[id].resident {
				heap.Push(r, id)
			}
		}
		r.frame, r.spared = frame, r.spared[:0]
	}
	t := &r.textures[id]
	if t.queued {
		heap.Remove(r, t.at)
	}
	t.rank = r.rankOf(r.touches)
	r.touches++
	r.spared = append(r.spared, id)
}

func (r *ranked) Resident(id uint32, _ uint64) { r.textures[id].resident = true }

func (r *ranked) Evicted(id uint32) {
	r.textures[id].resident = false
	heap.Remove(r, r.textures[id].at)
}

func (r *ranked) Victim(uint64, int) (uint32, bool) {
	if len(r.queue) == 0 {
		return 0, false
	}
	return r.queue[0], true
}

func (r *ranked) Len() int { return len(r.queue) }

func (r *ranked) Less(i, j int) bool {
	return r.textures[r.queue[i]].rank < r.textures[r.queue[j]].rank
}

func (r *ranked) Swap(i, j int) {
	r.queue[i], r.queue[j] = r.queue[j], r.queue[i]
	r.textures[r.queue[i]].at, r.textures[r.queue[j]].at = i, j
}

func (r *ranked) Push(x any) {
	id := x.(uint32)
	r.textures[id].at, r.textures[id].queued = len(r.queue), true
	r.queue = append(r.queue, id)
}

func (r *ranked) Pop() any {
	r.textures[r.queue[len(r.queue)-1]].queued = false
	r.queue = r.queue[:len(r.queue)-1]
	return nil
}
