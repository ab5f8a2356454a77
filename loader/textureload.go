package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

// TextureLoad is a texture that is loading, or has been loaded.
type TextureLoad struct {
	_ [0]func() // not comparable, so that it can gain any field

	// Handle can be used at once. It names the placeholder until the texture is
	// ready, and for good if that fails; Manager.Changed lists it when it changes.
	// It is zero only if not even a placeholder could be made.
	Handle resmgr.Texture

	l      *Loader
	shared *sharedTexture // nil if it could not start
	result *outcome
}

// Texture starts loading an image or texture file, and returns at once. Loads
// of one file share one decoding and one texture, each under its own handle.
func (l *Loader) Texture(name string, req Request) *TextureLoad {
	t := &TextureLoad{l: l}
	l.mu.Lock()
	o, err := l.origin(name, req)
	if err == nil {
		t.shared, t.Handle, err = l.claim(o, gltf.Image{Linear: o.opts.Linear}, nil, req)
	}
	l.mu.Unlock()
	if err != nil {
		t.result = l.refuse(name, err)
	} else {
		t.result = t.shared.result
	}
	return t
}

// Done is closed when the load has ended. Until then it may need the render
// thread to begin frames or flush, so that thread must use Wait to wait.
func (t *TextureLoad) Done() <-chan struct{} { return t.result.orUnstarted().done }

// Wait returns how the load ended. Until Done it is for the render thread, and
// flushes uploads as they come. After that it returns at once, on any goroutine.
func (t *TextureLoad) Wait() error { return t.l.wait(t.result) }

// Release releases Handle. If nothing else wants the file, it also cancels the
// load, which then ends with context.Canceled, and stops watching the file.
func (t *TextureLoad) Release() error {
	if t.shared == nil {
		return nil
	}
	t.l.mu.Lock()
	defer t.l.mu.Unlock()
	return t.shared.release(t.Handle)
}

// sharedTexture is one texture, and the handles that were given out on it.
// They are related by Retain, so that replacing one replaces all.
type sharedTexture struct {
	share
	source latestSource

	// The Loader's lock guards these.
	image    gltf.Image
	handles  []resmgr.Texture
	warnings []string
}

// claim gives a new handle on an image's texture, and starts loading that if
// nobody has. scene is the reading that found the image, or nil. It needs the lock.
func (l *Loader) claim(o *origin, image gltf.Image, scene *reading, req Request) (*sharedTexture, resmgr.Texture, error) {
	settings := o.imageSettings(image)
	key := shareKey{category: cmp.Or(settings[0].Category, "textures"), linear: image.Linear, priority: o.opts.Priority}
	for i, c := range choices(image) {
		settings[i].Category = cmp.Or(settings[i].Category, "textures")
		key.file += fmt.Sprintf("%s\x00%s\x00%v\x00", c.Extension, o.tree.Name(c.Span.Path), settings[i])
	}
	if ext := strings.ToLower(path.Ext(image.Span.Path)); inDataSlot(image) && (ext == ".dds" || ext == ".ktx" || ext == ".ktx2") {
		key.file += "data" // the same file, loaded alone, keeps an sRGB format
	}
	private := embedded(image)
	if t := l.textures[key]; t != nil && !private && t.wanted() {
		h, err := l.m.RetainTexture(t.handles[0])
		if err == nil {
			t.handles = append(t.handles, h)
			t.hurry(req.Urgency)
		}
		return t, h, err
	}
	h, err := l.newPlaceholder(req.Placeholder, o.partName(image.Name), key.category)
	if err != nil {
		return nil, h, err
	}
	t := &sharedTexture{share: l.newShare(o, key, req.Urgency), image: image, handles: []resmgr.Texture{h}}
	if !private {
		l.textures[key], l.live[t] = t, struct{}{}
	}
	job := t.submit(func(ctx context.Context) error {
		if private {
			return t.fetch(ctx, scene, false)
		}
		return t.readFile(ctx, false)
	})
	l.goroutines.Go(func() {
		_, err := job.Wait()
		if err != nil {
			l.mu.Lock()
			t.unlist() // the next load tries again
			l.mu.Unlock()
		}
		if scene != nil { // which names the file, and reports
			t.result.end(err)
			return
		}
		err = t.blame(err)
		l.report(o.name, err)
		t.result.end(err)
	})
	return t, h, nil
}

func (t *sharedTexture) unlist() {
	if t.l.textures[t.key] == t {
		delete(t.l.textures, t.key)
	}
}

// wanted reports whether handles[0] is live, and else ends the work. The program
// may have released handles through the Manager. It needs the lock.
func (t *sharedTexture) wanted() bool {
	for ; len(t.handles) > 0; t.handles = t.handles[1:] {
		if _, err := t.l.m.State(t.handles[0]); !errors.Is(err, resmgr.ErrStaleHandle) {
			return true
		}
	}
	t.cancel()
	t.unlist()
	delete(t.l.live, t)
	return false
}

// release needs the lock.
func (t *sharedTexture) release(h resmgr.Texture) error {
	t.handles = slices.DeleteFunc(t.handles, func(o resmgr.Texture) bool { return o == h })
	t.wanted()
	return t.l.m.Release(h)
}

func (t *sharedTexture) reload(ctx context.Context) error { return t.readFile(ctx, true) }

// readFile loads an image that is a file of its own.
func (t *sharedTexture) readFile(ctx context.Context, again bool) error {
	r := t.origin.read()
	defer func() {
		t.endReading(r)
		t.l.mu.Lock()
		defer t.l.mu.Unlock()
		t.stamps = r.files.Stamps
	}()
	return t.fetch(ctx, r, again)
}

func (t *sharedTexture) fetch(ctx context.Context, r *reading, again bool) error {
	made, warnings, err := t.l.makeTexture(ctx, r, t.image)
	if err != nil {
		return err
	}
	if again {
		if err := r.stillAs(r.stamps()); err != nil {
			return errors.Join(err, r.m.Release(made.Handle))
		}
	}
	t.l.mu.Lock()
	defer t.l.mu.Unlock()
	t.warnings = warnings
	return t.swap(made)
}

// makeTexture decodes straight into the Manager's memory, which the ram budget counts.
func (l *Loader) makeTexture(ctx context.Context, r *reading, image gltf.Image) (made Texture, warnings []string, err error) {
	o, err := r.choose(image)
	if err != nil {
		return made, nil, err
	}
	err = l.gate.with(ctx, o.footprint(), func() error {
		return l.gate.create(ctx, func() (err error) {
			made, err = o.newTexture(o.ReadAt)
			return err
		})
	})
	return made, o.warnings(), err
}

// swap puts a texture behind the handles, or releases it. It needs the lock.
func (t *sharedTexture) swap(made Texture) error {
	err := context.Canceled
	for t.wanted() {
		if err = t.l.m.ReplaceTexture(t.handles[0], made.Handle); err == nil {
			t.source.set(made.Source)
			return nil
		}
		if !errors.Is(err, resmgr.ErrStaleHandle) {
			break
		}
		err = context.Canceled
	}
	return errors.Join(err, t.l.m.Release(made.Handle))
}
