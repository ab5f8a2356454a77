package trace

// Usage is what a watched program's object is for. The values are stored, and never change.
type Usage uint32

// The usages.
const (
	Sampled Usage = 1 << iota
	RenderTarget
	InputAttachment
	Storage
	Vertex
	Index
	Uniform
	Indirect
	Texel
	Feedback
	RayTracing
	CopySource
	CopyTarget
	Transient
	Presented
)

var usageNames = [...]string{
	"sampled", "render target", "input attachment", "storage", "vertex", "index", "uniform", "indirect", "texel",
	"transform feedback", "ray tracing", "copy source", "copy target", "transient", "presented",
}

// Names returns the usages as a report has them.
func (u Usage) Names() (names []string) {
	for i, name := range usageNames {
		if u&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Life is what has been seen of a watched program's object. Frames count from 1, and 0 is none.
type Life struct {
	Usage          Usage
	Made, LastUsed uint64
}

// Lived writes one.
func (w *Writer) Lived(slot uint32, l Life) {
	w.endLater(numbers(w.begin(Lived, slot), uint64(l.Usage), l.Made, l.LastUsed))
}

// Thumbnail writes one.
func (w *Writer) Thumbnail(slot uint32, png []byte) {
	w.endLater(text(w.begin(Thumbnail, slot), string(png)))
}
