package loader

import (
	"cmp"
	"context"
	"slices"

	"github.com/resmgr/resmgr/host/jobs"
	"github.com/resmgr/resmgr/internal/base/hostmem"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

// maxAhead bounds the images that a Load has open at once.
const maxAhead = 64

// decoding is one image on its way through a Load.
type decoding struct {
	opened
	closeFile func()
	// These are nil until it starts, and for content that no worker decodes.
	job     *jobs.Future[int]
	content []byte // outside the Go heap, so that it goes as soon as it is spent
}

// close needs the job to have ended.
func (d *decoding) close() {
	d.closeFile()
	hostmem.Unmap(d.content)
}

// window is the images that a Load has opened and not yet made, in order.
type window struct {
	from    *reading
	waiting []gltf.Image
	open    []*decoding
	started int // of open

	pool       *jobs.Pool
	held, room int64
}

// addResources decodes on workers, but creates on the caller's goroutine and in
// order: leak stacks then show the caller, and neither placement nor the error
// reported depends on timing. Images hold at most room bytes, unless one needs more.
func (a *Asset) addResources(r *reading, scene *gltf.Scene, room int64) error {
	w := &window{from: r, waiting: scene.Images, room: room}
	defer w.close()
	if err := w.fill(); err != nil {
		return err
	}
	for i, b := range scene.Buffers {
		content, err := r.geometry(b)
		if err != nil {
			return err
		}
		made, err := r.newBuffer(scene, i, content)
		if err != nil {
			return err
		}
		a.Buffers = append(a.Buffers, made)
		if err := r.opts.created(); err != nil {
			return err
		}
	}
	for len(w.open) > 0 {
		d := w.open[0]
		made, err := d.finish()
		if err != nil {
			return err
		}
		a.Textures, a.Warnings = append(a.Textures, made), append(a.Warnings, d.warnings()...)
		w.held, w.started = w.held-d.footprint(), w.started-1
		d.close()
		w.open = slices.Delete(w.open, 0, 1)
		if err := w.fill(); err != nil {
			return err
		}
		if err := r.opts.created(); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) created() error {
	if o.OnCreate == nil {
		return nil
	}
	return o.OnCreate()
}

// fill starts as many images as there is room for.
func (w *window) fill() error {
	first := w.started
	for w.started < maxAhead && (w.started < len(w.open) || len(w.waiting) > 0) {
		if w.started == len(w.open) {
			r, done := w.from.forImage(w.waiting[0])
			o, err := r.choose(w.waiting[0])
			if err != nil {
				done()
				return err
			}
			w.open, w.waiting = append(w.open, &decoding{opened: o, closeFile: done}), w.waiting[1:]
		}
		need := w.open[w.started].footprint()
		if w.started > 0 && w.held+need > w.room {
			break
		}
		w.held, w.started = w.held+need, w.started+1
	}
	// The longest goes first, so that the workers finish together.
	for _, d := range slices.SortedStableFunc(slices.Values(w.open[first:w.started]), func(a, b *decoding) int { return cmp.Compare(b.cost(), a.cost()) }) {
		// One that is decoded alone goes straight to the Manager's memory.
		if d.direct() || d.lacking != nil || len(w.open) == 1 && len(w.waiting) == 0 || d.footprint() > w.room {
			continue
		}
		if w.pool == nil {
			w.pool = jobs.NewPool(w.from.opts.Workers)
		}
		var err error
		if d.content, err = hostmem.MapToFill(uint64(d.size)); err != nil {
			return err
		}
		d.job = jobs.Submit(context.Background(), w.pool, 0, func(context.Context) (int, error) { return d.ReadAt(d.content, 0) })
	}
	return nil
}

// cost ranks images by the time that they take: a byte of a file is worth several of texels.
func (d *decoding) cost() int64 { return d.size + 8*d.image.Span.Length }

func (d *decoding) finish() (Texture, error) {
	if d.content == nil {
		return d.newTexture(d.ReadAt)
	}
	if _, err := d.job.Wait(); err != nil {
		return Texture{}, err
	}
	return d.newTexture(func(p []byte, offset int64) (int, error) { return readFrom(d.content, p, offset) })
}

func (w *window) close() {
	if w.pool != nil {
		w.pool.Close()
	}
	for _, d := range w.open {
		d.close()
	}
}
