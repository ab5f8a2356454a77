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
	if err := opts.ownRules(); err != nil {
		return nil, err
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
