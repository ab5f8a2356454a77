package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"sync"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/host/jobs"
	"github.com/resmgr/resmgr/loader/internal/files"
)

// Loader loads the files of one file system in the background. All but the
// Wait methods are safe from any goroutine.
type Loader struct {
	m    *resmgr.Manager
	fsys fs.FS
	opts Options
	pool *jobs.Pool
	gate *gate

	ctx        context.Context // ends with Close
	stop       context.CancelFunc
	goroutines sync.WaitGroup

	// mu guards the maps, and what is marked so in each share. It is taken before the Manager's lock.
	mu           sync.Mutex
	textures     map[shareKey]*sharedTexture // those that a new load may join
	scenes       map[shareKey]*sharedScene
	live         map[shared]struct{}
	placeholders map[Placeholder]resmgr.Texture
}

// Request adjusts one load of a Loader. Category, Linear and Priority outrank
// the Loader's Options unless they are zero.
type Request struct {
	_ [0]func() // not comparable, so that it can gain any field

	// Urgency orders the loads that have yet to start: higher ones go first.
	// Asking for a file again with a higher one moves it up.
	Urgency  int
	Category string
	Linear   bool
	Priority int8
	// Placeholder is what a texture's handle shows until it is ready.
	Placeholder Placeholder
}

var errClosed = fmt.Errorf("the Loader is closed: %w", context.Canceled)

// New starts a Loader, which must be closed before m. For a folder, the FS of an
// os.Root keeps symbolic links inside it, as os.DirFS does not.
func New(m *resmgr.Manager, fsys fs.FS, opts Options) (*Loader, error) {
	if m == nil {
		return nil, errNilManager
	}
	if fsys == nil {
		return nil, errors.New("the file system is nil")
	}
	l := &Loader{
		m: m, fsys: fsys, opts: opts, pool: jobs.NewPool(opts.Workers), gate: newGate(m),
		textures: map[shareKey]*sharedTexture{}, scenes: map[shareKey]*sharedScene{},
		live: map[shared]struct{}{}, placeholders: map[Placeholder]resmgr.Texture{},
	}
	l.ctx, l.stop = context.WithCancel(context.Background())
	if opts.Watch > 0 {
		l.goroutines.Go(l.watch)
	}
	return l, nil
}

// Close cancels the loads that are not done, waits for the workers, and stops
// watching. Texture handles, and scenes that Wait has returned, stay valid and
// are still to be released.
func (l *Loader) Close() error {
	if l == nil || l.ctx == nil {
		return nil
	}
	l.mu.Lock()
	l.stop()
	l.mu.Unlock()
	l.pool.Close()
	l.goroutines.Wait()

	l.mu.Lock()
	defer l.mu.Unlock()
	var errs []error
	for s := range l.live {
		if scene, ok := s.(*sharedScene); ok {
			errs = append(errs, scene.unload())
		}
	}
	for _, h := range l.placeholders {
		errs = append(errs, l.m.Release(h))
	}
	clear(l.placeholders)
	return errors.Join(errs...)
}

// origin needs the lock, which orders it with Close.
func (l *Loader) origin(name string, req Request) (*origin, error) {
	if l.ctx == nil || l.ctx.Err() != nil {
		return nil, errClosed
	}
	opts := l.opts
	opts.Category, opts.Linear, opts.Priority = cmp.Or(req.Category, opts.Category), req.Linear || opts.Linear, cmp.Or(req.Priority, opts.Priority)
	tree, err := files.InFS(l.fsys, name, opts.Root)
	return newOrigin(l.m, tree, name, opts), err
}

func (l *Loader) report(name string, err error) {
	switch {
	case errors.Is(err, context.Canceled):
	case l.opts.OnDone != nil:
		l.opts.OnDone(name, err)
	case err != nil:
		log.Print("resmgr: ", err)
	}
}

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

// outcome is how a load ended. Whoever closes done sets err first.
type outcome struct {
	done chan struct{}
	err  error
}

func (o *outcome) end(err error) {
	o.err = err
	close(o.done)
}

// refuse is the outcome of a load that could not start.
func (l *Loader) refuse(name string, err error) *outcome {
	o := &outcome{done: make(chan struct{})}
	o.end(fmt.Errorf("%s: %w", name, err))
	l.report(name, o.err)
	return o
}

// orUnstarted stands in for the outcome of a zero SceneLoad or TextureLoad.
func (o *outcome) orUnstarted() *outcome {
	if o == nil {
		o = &outcome{done: make(chan struct{})}
		o.end(fmt.Errorf("%w load: no Loader started it", resmgr.ErrInvalid))
	}
	return o
}

func (o *outcome) ended() bool {
	select {
	case <-o.done:
		return true
	default:
		return false
	}
}

// wait makes no call of the Manager once the load has ended.
func (l *Loader) wait(o *outcome) error {
	if o = o.orUnstarted(); !o.ended() {
		if err := l.gate.flushUntil(o.done); err != nil {
			return err
		}
	}
	return o.err
}
