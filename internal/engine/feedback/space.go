// Package feedback is the parts of feedback that need no device: who has which
// words of the buffer that shaders write, and which level a texture is taken to want.
//
// An observation is what one frame asked for. A Clock numbers them.
package feedback

import "github.com/resmgr/resmgr/suballoc"

// Run is some neighbouring words of the buffer.
type Run struct {
	words suballoc.Range
	since uint64 // the first copy that is of its present owner
}

// First returns the index of its first word, which is 0 only in the zero Run.
func (r Run) First() uint32 { return uint32(r.words.Offset) }

// In returns its part of the words of a copy. That is nil if the copy is older than the Run.
func (r Run) In(words []uint32, copyNumber uint64) []uint32 {
	if copyNumber < r.since {
		return nil
	}
	return words[r.words.Offset:][:r.words.Size]
}

// Space hands out the words of the buffer. The buffer is copied and cleared at the end of each frame.
type Space struct {
	free    *suballoc.TLSF
	end     uint64           // of the words that have ever been handed out
	copies  uint64           // begun so far
	written bool             // shaders may have written since the last copy
	waiting []suballoc.Range // freed since then
}

// NewSpace returns a Space of so many words. It keeps word 0, so that a shader can take an id of 0 for none.
func NewSpace(words uint64) *Space {
	s := &Space{free: suballoc.NewTLSF(words)}
	s.Reserve(1)
	return s
}

// Reserve takes a run of words, and reports false if there is no room for it.
func (s *Space) Reserve(words int) (Run, bool) {
	r, ok := s.free.Alloc(uint64(words), 1)
	s.end = max(s.end, r.Offset+r.Size)
	return Run{words: r, since: s.copies}, ok
}

// Free gives a run back. Words that shaders may have written have no new owner until they are cleared.
func (s *Space) Free(r Run) {
	if s.written {
		s.waiting = append(s.waiting, r.words)
	} else {
		_ = s.free.Free(r.words) // it came from Reserve
	}
}

// InUse returns how many words, from the first, are to be copied and cleared.
func (s *Space) InUse() uint64 { return s.end }

// Open says that shaders may write from now on.
func (s *Space) Open() { s.written = true }

// Copying says that the words in use are about to be copied and cleared, and returns that copy's number.
// A run that is reserved from now on has no part in it.
func (s *Space) Copying() uint64 {
	s.copies++
	return s.copies - 1
}

// Copied says that the copy was made.
func (s *Space) Copied() {
	for _, r := range s.waiting {
		_ = s.free.Free(r) // it came from Reserve
	}
	s.waiting, s.written = s.waiting[:0], false
}
