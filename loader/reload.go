package loader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/resmgr/resmgr/host/jobs"
	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

var errNewLayout = errors.New("its meshes or images are now laid out differently, so the old content stays: load it again")

func (l *Loader) watch() {
	// A timer, as a ticker's ticks can come close together after a long reload.
	for timer := time.NewTimer(l.opts.Watch); ; timer.Reset(l.opts.Watch) {
		select {
		case <-timer.C:
			l.reloadChanged()
		case <-l.ctx.Done():
			return
		}
	}
}

// reloadChanged reloads the files that have changed, or could not be read, once
// they are as they were at the call before.
func (l *Loader) reloadChanged() {
	loaded := map[shared]files.Stamps{}
	l.mu.Lock()
	for s := range l.live {
		if t, ok := s.(*sharedTexture); ok && !t.wanted() {
			continue
		}
		if c := s.common(); c.stamps != nil {
			loaded[s] = c.stamps
		}
	}
	l.mu.Unlock()

	started := map[*share]*jobs.Future[struct{}]{}
	for s, stamps := range loaded {
		c := s.common()
		before := c.seen
		if c.seen = c.origin.tree.Restamp(stamps); !maps.Equal(c.seen, before) {
			continue
		}
		l.mu.Lock()
		if c.unread || !maps.Equal(c.seen, stamps) {
			c.stamps, started[c] = c.seen, c.submit(s.reload) // a damaged version is tried once
		}
		l.mu.Unlock()
	}
	for c, job := range started {
		_, err := job.Wait()
		l.mu.Lock()
		told := err != nil && c.unread && maps.Equal(c.seen, c.tried)
		l.mu.Unlock()
		if c.tried = c.seen; !told {
			l.report(c.origin.name, c.blame(err))
		}
	}
}

// endReading closes a reading that no worker uses any more, and notes how it went.
func (s *share) endReading(r *reading) {
	r.close()
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	s.unread = r.files.Failed
}

// stamps returns the versions of the files that r has read.
func (r *reading) stamps() files.Stamps {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.files.Stamps)
}

// stillAs returns why what a reload has read cannot be trusted, if so.
func (r *reading) stillAs(stamps files.Stamps) error {
	if err := r.files.Unchanged(stamps); err != nil {
		return fmt.Errorf("%w, so the old content stays", err)
	}
	return nil
}

// sceneStamps leaves out the image files that are watched on their own.
func (r *reading) sceneStamps(scene *gltf.Scene) files.Stamps {
	stamps := r.stamps()
	for _, image := range scene.Images {
		if !embedded(image) {
			for _, c := range choices(image) {
				delete(stamps, c.Span.Path)
			}
		}
	}
	return stamps
}

// reload makes all buffers and embedded images anew before it swaps in any.
// The Manager shares those that are the same as before, so their handles do not change.
func (s *sharedScene) reload(ctx context.Context) (err error) {
	l, r := s.l, s.origin.read()
	defer s.endReading(r)
	scene, err := r.parse()
	if err != nil {
		return err
	}
	l.mu.Lock()
	// An image that has moved to another slot may fall under other rules.
	same := scene.SameLayout(s.scene) && slices.EqualFunc(scene.Images, s.scene.Images, func(now, was gltf.Image) bool {
		return slices.Equal(r.imageSettings(now), r.imageSettings(was))
	})
	if !same {
		s.unlist()
	}
	l.mu.Unlock()
	if !same {
		return errNewLayout
	}

	fresh := &Asset{m: l.m} // what has not been swapped in
	defer func() { err = errors.Join(err, fresh.Release()) }()
	if fresh.Buffers, err = l.makeBuffers(ctx, r, scene); err != nil {
		return err
	}
	var places []int
	for i, image := range scene.Images {
		if embedded(image) {
			made, _, err := l.makeTexture(ctx, r, image)
			if err != nil {
				return err
			}
			fresh.Textures, places = append(fresh.Textures, made), append(places, i)
		}
	}
	stamps := r.sceneStamps(scene)
	if err := r.stillAs(stamps); err != nil {
		return err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if s.unloaded {
		return context.Canceled
	}
	for _, old := range s.buffers {
		if err := l.m.ReplaceBuffer(old.Handle, fresh.Buffers[0].Handle); err != nil {
			return err
		}
		old.Source.(*latestSource).set(fresh.Buffers[0].Source)
		fresh.Buffers = fresh.Buffers[1:]
	}
	for _, i := range places {
		err = errors.Join(err, s.claims[i].texture.swap(fresh.Textures[0]))
		fresh.Textures = fresh.Textures[1:]
	}
	s.scene, s.stamps, s.paths = scene, stamps, slices.Clone(r.files.Paths)
	return err
}
