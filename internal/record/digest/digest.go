// Package digest carries the means to hash a part's content from the loader to
// `resmgr check`, out of sight of the loader's users.
package digest

// Sums identify content.
type Sums struct {
	All [16]byte
	// Top is of the largest level alone, for a picture that was decoded whole. Otherwise it is zero.
	Top [16]byte
}

// Hasher hashes one part's content. Its sums may change between versions.
type Hasher struct {
	// Whole reads the files again, decodes them if need be, and hashes the content.
	// Of what only an application's decoder can undo, it hashes the encoded bytes.
	Whole func() (Sums, error)
	// Sample hashes a few pieces, which is enough to tell most parts of one size
	// apart. It gives errors.ErrUnsupported where that would take a decode.
	Sample func() (Sums, error)
	// Footprint estimates the most bytes that Whole holds at once.
	Footprint uint64
}

// Hidden holds a Hasher. It exports nothing, so embedding it adds nothing to a public type.
type Hidden struct{ hasher Hasher }

// Hide wraps h for embedding.
func Hide(h Hasher) Hidden { return Hidden{h} }

func (h Hidden) reveal() Hasher { return h.hasher }

// Of returns the Hasher that part embeds.
func Of(part interface{ reveal() Hasher }) Hasher { return part.reveal() }
