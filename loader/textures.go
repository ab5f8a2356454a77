package loader

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/texels"
)

// decodeWindow bounds the bytes of images that are being decoded or await
// their turn. An image that needs more is decoded alone.
const decodeWindow = 256 << 20

// decoding is one image on its way. A worker owns content and err until it closes done.
type decoding struct {
	image   gltf.Image
	encoded *texels.Image
	content []byte
	err     error
	done    chan struct{}
}

// addTextures decodes on workers, but reads files and creates textures on the
// caller's goroutine and in order: leak stacks then show the caller, and
// neither placement nor the error reported depends on timing.
func (j *job) addTextures(images []gltf.Image, limit int64) error {
	queue := make(chan *decoding, len(images))
	var workers sync.WaitGroup
	var stopped atomic.Bool
	for range min(runtime.GOMAXPROCS(0), len(images)) {
		workers.Go(func() {
			for d := range queue {
				if !stopped.Load() {
					d.content, d.err = d.encoded.Decode()
				}
				close(d.done)
			}
		})
	}
	defer func() {
		stopped.Store(true)
		close(queue)
		workers.Wait()
	}()

	var window []*decoding
	var held int64
	for i := 0; i <= len(images); i++ {
		// Past the last image, all that is left must leave the window.
		var next *decoding
		need := limit
		if i < len(images) {
			encoded, err := openImage(j.store, images[i])
			if err != nil {
				return err
			}
			next, need = &decoding{image: images[i], encoded: encoded, done: make(chan struct{})}, encoded.Footprint()
		}
		for len(window) > 0 && held+need > limit {
			if err := j.addTexture(window[0]); err != nil {
				return err
			}
			held -= window[0].encoded.Footprint()
			window[0], window = nil, window[1:]
		}
		if next != nil {
			window, held = append(window, next), held+need
			queue <- next
		}
	}
	return nil
}

func openImage(store *gltf.Store, image gltf.Image) (*texels.Image, error) {
	data, err := store.Read(image.Span)
	if err != nil {
		return nil, err
	}
	encoded, err := texels.Open(bytes.NewReader(data), int64(len(data)), image.Linear)
	if err != nil {
		return nil, image.Blame(err)
	}
	return encoded, nil
}

func (j *job) addTexture(d *decoding) error {
	if <-d.done; d.err != nil {
		return d.image.Blame(d.err)
	}
	hd := d.encoded.Header
	src := j.newSource(d.image.Name, decodeAgain(d.image, hd))
	defer src.lend(d.content)()
	h, err := j.m.NewTextureFrom(resmgr.TextureDesc{
		Name: src.name, Category: cmp.Or(j.opts.Category, "textures"),
		Format: hd.Format, Width: hd.Width, Height: hd.Height, Levels: hd.Levels, Immutable: true,
	}, src)
	if err != nil {
		return err
	}
	j.Textures = append(j.Textures, Texture{Name: src.name, Handle: h, Source: src})
	return j.created()
}

func decodeAgain(image gltf.Image, was texels.Header) func(*gltf.Store) ([]byte, error) {
	return func(store *gltf.Store) ([]byte, error) {
		encoded, err := openImage(store, image)
		if err != nil {
			return nil, err
		}
		if now := encoded.Header; now != was {
			return nil, fmt.Errorf("the image has changed from %d×%d %v to %d×%d %v", was.Width, was.Height, was.Format, now.Width, now.Height, now.Format)
		}
		return encoded.Decode()
	}
}
