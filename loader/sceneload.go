package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

// SceneLoad is a scene that is loading, or has been loaded.
type SceneLoad struct {
	_ [0]func() // not comparable, so that it can gain any field

	l      *Loader
	result *outcome

	// The Loader's lock guards these.
	shared *sharedScene // nil once released, or if it could not start
	asset  *Asset
}

// Scene starts loading what LoadFS would, and returns at once. Loads of one
// scene share one decoding, and so do all scenes and loads that name one image file.
func (l *Loader) Scene(name string, req Request) *SceneLoad {
	l.mu.Lock()
	o, err := l.origin(name, req)
	if err != nil {
		l.mu.Unlock()
		return &SceneLoad{l: l, result: l.refuse(name, err)}
	}
	defer l.mu.Unlock()
	key := shareKey{o.name, o.opts.Category, o.opts.Linear, o.opts.Priority}
	s := l.scenes[key]
	if s == nil {
		s = &sharedScene{share: l.newShare(o, key, req.Urgency)}
		l.scenes[key], l.live[s] = s, struct{}{}
		s.start()
	}
	s.loads++
	s.hurry(req.Urgency)
	for _, c := range s.claims {
		c.texture.hurry(req.Urgency)
	}
	return &SceneLoad{l: l, shared: s, result: s.result}
}

// Done is as for a TextureLoad.
func (s *SceneLoad) Done() <-chan struct{} { return s.result.orUnstarted().done }

// Wait returns the scene, the same one each time. Until Done it is for the
// render thread, and flushes uploads as they come. After that it returns at
// once, on any goroutine. If the scene leaks, the report points at the first Wait.
func (s *SceneLoad) Wait() (*Asset, error) {
	if err := s.l.wait(s.result); err != nil {
		return nil, err
	}
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	switch {
	case s.shared == nil:
		return nil, fmt.Errorf("the scene was released: %w", context.Canceled)
	case s.asset != nil:
		return s.asset, nil
	case s.shared.unloaded:
		return nil, errClosed
	}
	a, err := s.shared.retain()
	if err != nil {
		return nil, s.shared.blame(errors.Join(err, a.Release()))
	}
	s.asset, a.unload = a, s.leave
	return a, nil
}

// Release cancels the load, or releases the scene: all that no other load holds
// goes. Releasing the Asset does the same. A second Release does nothing.
func (s *SceneLoad) Release() error {
	if s.l == nil {
		return nil
	}
	s.l.mu.Lock()
	a := s.asset
	s.asset = nil
	s.l.mu.Unlock()
	if a != nil {
		return a.Release()
	}
	return s.leave()
}

func (s *SceneLoad) leave() error {
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	shared := s.shared
	if s.shared, s.asset = nil, nil; shared == nil {
		return nil
	}
	if shared.loads--; shared.loads > 0 {
		return nil
	}
	return shared.unload()
}

// sharedScene holds handles of its own on a scene's resources, from which each load retains its own.
type sharedScene struct {
	share

	// The Loader's lock guards these.
	loads    int
	unloaded bool
	scene    *gltf.Scene
	paths    []string
	claims   []claim // by scene.Images
	buffers  []Buffer
}

type claim struct {
	texture *sharedTexture
	handle  resmgr.Texture
}

// start needs the lock. No worker waits for another: a goroutine of the scene's own does.
func (s *sharedScene) start() {
	l, r := s.l, s.origin.read()
	job := s.submit(func(ctx context.Context) error { return s.fetch(ctx, r) })
	l.goroutines.Go(func() {
		_, err := job.Wait()
		l.mu.Lock()
		claims := s.claims
		l.mu.Unlock()
		for i := 0; i < len(claims) && err == nil; i++ {
			select {
			case <-claims[i].texture.result.done:
				err = claims[i].texture.result.err
			case <-s.ctx.Done():
				err = s.ctx.Err()
			}
		}
		l.mu.Lock()
		if err != nil {
			err = errors.Join(err, s.unload())
		} else {
			s.stamps = r.sceneStamps(s.scene)
		}
		l.mu.Unlock()
		err = s.blame(err)
		l.report(s.origin.name, err)
		s.result.end(err)

		for _, c := range claims {
			if embedded(c.texture.image) {
				<-c.texture.result.done
			}
		}
		r.close()
	})
}

// fetch parses the scene, starts its textures, and makes its buffers.
func (s *sharedScene) fetch(ctx context.Context, r *reading) error {
	scene, err := r.parse()
	if err != nil {
		return err
	}
	if err := s.claimTextures(r, scene); err != nil {
		return err
	}
	buffers, err := s.l.makeBuffers(ctx, r, scene)
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	for _, b := range buffers {
		latest := new(latestSource)
		latest.set(b.Source)
		b.Source = latest
		s.buffers = append(s.buffers, b)
	}
	if s.unloaded {
		return errors.Join(context.Canceled, s.unload())
	}
	return err
}

func (s *sharedScene) claimTextures(r *reading, scene *gltf.Scene) error {
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.scene, s.paths = scene, slices.Clone(r.files.Paths)
	// The largest goes first, so that the workers finish together.
	order := make([]int, len(scene.Images))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scene.Images[b].Span.Length, scene.Images[a].Span.Length) })
	s.claims = make([]claim, len(order))
	for _, i := range order {
		t, h, err := s.l.claim(s.origin, scene.Images[i], r, Request{Urgency: s.urgency})
		if err != nil {
			s.claims = slices.DeleteFunc(s.claims, func(c claim) bool { return c.texture == nil })
			return err
		}
		s.claims[i] = claim{t, h}
	}
	return nil
}

// makeBuffers returns those that it made, even if it fails.
func (l *Loader) makeBuffers(ctx context.Context, r *reading, scene *gltf.Scene) (made []Buffer, err error) {
	defer func() {
		// A decoder's panic becomes the job's error, and must lose no handle.
		if err == nil && len(made) < len(scene.Buffers) {
			_ = (&Asset{m: l.m, Buffers: made}).Release()
		}
	}()
	for i, b := range scene.Buffers {
		if err = l.gate.with(ctx, b.Size, func() error {
			content, err := r.geometry(b)
			if err != nil {
				return err
			}
			return l.gate.create(ctx, func() error {
				buffer, err := r.newBuffer(scene, i, content)
				if err == nil {
					made = append(made, buffer)
				}
				return err
			})
		}); err != nil {
			break
		}
	}
	return made, err
}

// retain makes an Asset whose handles are made on the caller's goroutine, and
// so carry its stack. On an error it holds those made so far. It needs the lock.
func (s *sharedScene) retain() (a *Asset, err error) {
	a = &Asset{m: s.l.m, Files: slices.Clone(s.paths)}
	for _, b := range s.buffers {
		if b.Handle, err = a.m.RetainBuffer(b.Handle); err != nil {
			return a, err
		}
		a.Buffers = append(a.Buffers, b)
	}
	for _, c := range s.claims {
		t := Texture{Name: c.texture.origin.partName(c.texture.image.Name), Source: &c.texture.source}
		if t.Handle, err = a.m.RetainTexture(c.handle); err != nil {
			return a, err
		}
		a.Textures, a.Warnings = append(a.Textures, t), append(a.Warnings, c.texture.warnings...)
	}
	a.describe(s.origin.name, s.scene)
	return a, nil
}

func (s *sharedScene) unlist() {
	if s.l.scenes[s.key] == s {
		delete(s.l.scenes, s.key)
	}
}

// unload ends the work, and releases the scene's own handles. It needs the lock.
func (s *sharedScene) unload() error {
	s.cancel()
	s.unlist()
	delete(s.l.live, s)
	errs := []error{(&Asset{m: s.l.m, Buffers: s.buffers}).Release()}
	for _, c := range s.claims {
		errs = append(errs, c.texture.release(c.handle))
	}
	s.unloaded, s.buffers, s.claims = true, nil, nil
	return errors.Join(errs...)
}
