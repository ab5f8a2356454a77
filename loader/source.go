package loader

import (
	"bytes"
	"fmt"
	"sync/atomic"

	"github.com/resmgr/resmgr/loader/internal/files"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

// source makes a resource's content from its files. It is safe for concurrent use.
type source struct {
	name  string
	tree  *files.Tree
	build func(*gltf.Store) ([]byte, error)
	// ready is the content that the load made, only while the resource is being created.
	ready atomic.Pointer[[]byte]
}

// lend spares the source a second decoding until the returned function is called.
func (s *source) lend(content []byte) (drop func()) {
	s.ready.Store(&content)
	return func() { s.ready.Store(nil) }
}

func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	content := s.ready.Load()
	if content == nil {
		r := s.tree.NewReader()
		defer r.Close()
		made, err := s.build(gltf.NewStore(r.Open))
		if err != nil {
			return 0, fmt.Errorf("reading %s again: %w", s.name, err)
		}
		content = &made
	}
	return bytes.NewReader(*content).ReadAt(p, offset)
}
