package loader

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/sniff"
	"github.com/resmgr/resmgr/loader/internal/texels"
)

// origin is a file to load, and how. It does not change, and holds nothing open.
type origin struct {
	m    *resmgr.Manager
	tree *files.Tree
	name string
	opts Options
}

func newOrigin(m *resmgr.Manager, tree *files.Tree, path string, opts Options) *origin {
	return &origin{m, tree, filepath.ToSlash(filepath.Clean(path)), opts}
}

// partName names a resource; the empty part is the file itself.
func (o *origin) partName(part string) string {
	if part == "" {
		return o.name
	}
	return o.name + "#" + part
}

func (o *origin) bufferName(scene *gltf.Scene, i int) string {
	if len(scene.Buffers) > 1 {
		return o.partName(fmt.Sprintf("geometry[%d]", i))
	}
	return o.partName("geometry")
}

// textureDesc has all that the file decides, which Inspect must tell as a load makes it.
func (o *origin) textureDesc(image gltf.Image, hd texels.Header) resmgr.TextureDesc {
	return resmgr.TextureDesc{
		Name: o.partName(image.Name), Category: "textures", Format: slotFormat(image, hd.Format),
		Width: hd.Width, Height: hd.Height, Depth: hd.Depth, Layers: hd.Layers, Levels: hd.Levels, Cube: hd.Faces == 6, Array: hd.Array,
	}
}

// reading is one pass over an origin's files. Closing it only lets go of
// the open files, and a later read opens them again.
type reading struct {
	*origin
	mu    sync.Mutex // a scene's embedded images are read on several workers
	files *files.Reader
	store *gltf.Store
}

func (o *origin) read() *reading {
	r := &reading{origin: o, files: o.tree.NewReader()}
	r.store = gltf.NewStore(r.files.Open)
	r.store.Codecs = o.opts.Decoders.codecs()
	if o.m != nil { // Inspect decodes nothing, and so gives the same answer in every build
		r.store.Codecs.DefaultDraco = gltf.LinkedDraco
	}
	return r
}

func (r *reading) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files.Close()
}

// parse treats a lone image as a scene that holds nothing else. It precedes all sharing of r.
func (r *reading) parse() (*gltf.Scene, error) {
	whole, err := r.store.Whole("", "")
	if err != nil {
		return nil, err
	}
	head, err := r.store.Head(whole)
	if err != nil {
		return nil, err
	}
	switch kind := sniff.Of(head); {
	case kind.Image():
		return &gltf.Scene{Images: []gltf.Image{{Span: whole, Linear: r.opts.Linear}}}, nil
	case kind != sniff.GLB && kind != sniff.JSON:
		return nil, sniff.Refuse(head, "a glTF scene or an image")
	}
	scene, err := gltf.Parse(r.store)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, r.withOtherMissing(err)
	}
	if err != nil {
		return nil, err
	}
	return scene, scene.Missing
}

// section returns an image's bytes, safe for concurrent use.
func (r *reading) section(image gltf.Image) (_ *io.SectionReader, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	span := image.Span
	if !image.Embedded { // the file's size may have changed since the scene was parsed
		if span, err = r.store.Whole(span.Field, span.Path); err != nil {
			return nil, err
		}
	}
	return io.NewSectionReader(lockedReader{&r.mu, r.store.Section(span)}, 0, span.Length), nil
}

type lockedReader struct {
	mu *sync.Mutex
	at io.ReaderAt
}

func (l lockedReader) ReadAt(p []byte, offset int64) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.at.ReadAt(p, offset)
}

// forImage returns a reading for a worker, to be closed with done. An embedded
// image shares its scene's, which has decoded the data URIs already.
func (r *reading) forImage(image gltf.Image) (own *reading, done func()) {
	if embedded(image) {
		return r, func() {}
	}
	own = r.read()
	return own, own.close
}

func choices(image gltf.Image) []gltf.Image { return append([]gltf.Image{image}, image.Fallbacks...) }

// embedded reports whether only the scene can say where an image or a fallback lies.
func embedded(image gltf.Image) bool {
	for _, c := range choices(image) {
		if c.Embedded {
			return true
		}
	}
	return false
}

// geometry assembles and checks the content of a scene's buffer.
func (r *reading) geometry(b *gltf.Buffer) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	content, err := b.Build(r.store)
	if err != nil {
		return nil, err
	}
	return content, b.Inspect(content)
}

// newBuffer makes buffer i of a scene from its content.
func (o *origin) newBuffer(scene *gltf.Scene, i int, content []byte) (Buffer, error) {
	b, name := scene.Buffers[i], o.bufferName(scene, i)
	h, err := o.m.NewBuffer(resmgr.BufferDesc{
		Name: name, Category: o.bufferCategory(name),
		Size: uint64(b.Size), Usage: resmgr.Vertex | resmgr.Index, Immutable: true,
	}, content)
	return Buffer{Name: name, Handle: h, Size: uint64(b.Size), Source: &source{origin: o, name: name, again: func(r *reading, p []byte, offset int64) (int, error) {
		content, err := b.Build(r.store)
		if err != nil {
			return 0, err
		}
		return readFrom(content, p, offset)
	}}}, err
}
