package feedback

import "math"

// Steps is how many values of a word make one level. shaders/resmgr.glsl has the same number.
const Steps = 64

// Side returns the word that asks for a texture with so many texels along its longer side.
func Side(texels uint32) uint32 { return 1 + uint32(math.Round(Steps*math.Log2(float64(texels)))) }

// Level returns the finest level that is sampled, by a word, of a texture whose level 0 has some Side.
func Level(word, side uint32) int { return int(side-min(word, side)) / Steps }

// Clock numbers observations. It may wrap around.
type Clock uint32

// Start is a Clock's first value, at which the zero Sight's times are long past.
const Start Clock = 1 << 16

// Before reports whether c is the earlier of two times that are not years apart.
func (c Clock) Before(other Clock) bool { return int32(c-other) < 0 }

const (
	levels     = 16
	slack      = 2   // observations for which a level is held beyond its gap
	longestGap = 32  // a level that returns later than this had really gone
	gapMemory  = 128 // observations after which a gap that has not recurred is forgotten
)

// Sight is the level that a texture is taken to want. It follows a finer wish at once, and holds a level for
// a little longer than the gaps after which that has lately returned. So a steady wish is dropped soon after
// it ends, while one that wobbles, or that only some frames record, stands still. The zero Sight is unseen.
type Sight struct {
	askedAt [levels]Clock // when each level, or a finer one, was last asked for
	gapAt   Clock
	gap     uint8
	held    uint8 // how many levels, from the coarsest
}

// Seen reports whether any level is held.
func (s *Sight) Seen() bool { return s.held > 0 }

// Level returns the finest level that is held. If none is, that is beyond any texture's tail.
func (s *Sight) Level() int { return levels - int(s.held) }

// Ask records a wish for a level, and reports whether that is finer than what was held.
func (s *Sight) Ask(level int, now Clock) (finer bool) {
	level = min(level, levels-1)
	if gap := now - s.askedAt[level]; gap <= longestGap && (gap >= Clock(s.gap) || now-s.gapAt > gapMemory) {
		s.gap, s.gapAt = uint8(gap), now
	}
	for l := level; l < levels; l++ {
		s.askedAt[l] = now
	}
	finer = level < s.Level()
	s.held = max(s.held, uint8(levels-level))
	return finer
}

// Age drops the levels that have not been asked for lately, and reports whether there were any.
func (s *Sight) Age(now Clock) (dropped bool) {
	for s.Seen() && s.askedAt[s.Level()].Before(now-Clock(s.gap)-slack) {
		s.held--
		dropped = true
	}
	return dropped
}

// AskedSince reports whether the level that is held has been asked for at some time or later.
func (s *Sight) AskedSince(t Clock) bool { return s.Seen() && !s.askedAt[s.Level()].Before(t) }
