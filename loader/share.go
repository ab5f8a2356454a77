package loader

import (
	"context"
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/host/jobs"
	"github.com/resmgr/resmgr/loader/internal/files"
)

// shareKey is alike for loads that give the same resources.
type shareKey struct {
	file, category string
	linear         bool
	priority       int8
}

// share is the work on one file, for all loads that ask for it.
type share struct {
	l      *Loader
	origin *origin
	key    shareKey
	ctx    context.Context // ends when no load wants it
	cancel context.CancelFunc
	result *outcome

	// The Loader's lock guards these.
	urgency int
	job     *jobs.Future[struct{}] // the latest
	stamps  files.Stamps           // of the files as they were last read; nil while they are being read
	unread  bool                   // the file system failed that reading, so the same version is worth another

	// The watcher's: the files as they were when it last looked, and when it last started a reload.
	seen, tried files.Stamps
}

// shared is a sharedTexture or a sharedScene.
type shared interface {
	common() *share
	// reload swaps in what the files now hold, or else changes nothing.
	reload(ctx context.Context) error
}

func (s *share) common() *share { return s }

func (l *Loader) newShare(o *origin, key shareKey, urgency int) share {
	ctx, cancel := context.WithCancel(l.ctx)
	return share{l: l, origin: o, key: key, ctx: ctx, cancel: cancel, urgency: urgency, result: &outcome{done: make(chan struct{})}}
}

// submit needs the lock.
func (s *share) submit(work func(context.Context) error) *jobs.Future[struct{}] {
	s.job = jobs.Submit(s.ctx, s.l.pool, s.urgency, func(ctx context.Context) (struct{}, error) { return struct{}{}, work(ctx) })
	return s.job
}

// hurry needs the lock.
func (s *share) hurry(urgency int) {
	s.urgency = max(s.urgency, urgency)
	s.job.SetPriority(s.urgency)
}

// blame names the file, and gives every way of being stopped as a cancellation.
func (s *share) blame(err error) error {
	if errors.Is(err, jobs.ErrClosed) {
		err = errClosed
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.origin.name, err)
}
