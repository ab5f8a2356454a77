package basis

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/resmgr/resmgr/loader/internal/etc1s"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/pixel"
)

const (
	uastcBytes = 16
	// bandBlocks is about how many blocks a worker takes at a time: enough to be worth waking it, and few enough for its cache.
	bandBlocks = 8192
)

func blocksIn(texels int) int { return (texels + 3) / 4 }

// band is some whole rows of blocks of one image, which are ready to be transcoded.
type band struct {
	width, height int
	uastc         []byte
	etc1s         [2][]etc1s.Block
	// These are the worker's, kept from band to band.
	texels, partial []byte
}

// strand is images of one level that must be unpacked in order: one of ETC1S, the
// frames that build on it, or all that UASTC has deflated together. Workers take turns
// to unpack its next band, and then transcode their bands side by side.
type strand struct {
	level, width, height int

	mu         sync.Mutex // guards the rest
	image, end int
	y          int   // the next row of texels
	at         int64 // where that goes in the content
	uastc      []byte
	slices     [2]*etc1s.Slice
	frame      [2][]etc1s.Block // the blocks of the whole image, if the next one builds on it
}

// reading is one call of Read.
type reading struct {
	*Texture
	file   io.ReaderAt
	index  *index
	book   *etc1s.Codebook
	to     pixel.Format
	write  func(dst []byte, b *band) error
	p      []byte
	offset int64

	strands []*strand
	begun   atomic.Int64
	failed  atomic.Bool
}

// Read fills p with the content from offset on, in the format to. The range must lie
// in the content. It reads only the levels that the range touches, on up to so many goroutines.
func (t *Texture) Read(file io.ReaderAt, p []byte, offset int64, to pixel.Format, workers int) (err error) {
	r := &reading{Texture: t, file: file, index: t.index, to: to, p: p, offset: offset}
	if !t.UASTC {
		if r.index == nil {
			if r.index, err = t.readGlobalData(file); err != nil {
				return err
			}
		}
		if r.book, err = t.codebook(file, r.index); err != nil {
			return err
		}
	}
	r.write = t.writer(r.book, to)
	r.plan()
	workers = max(min(workers, len(p)/int(r.size(4*bandBlocks, 4))), 1)
	errs := make([]error, workers)
	var wg sync.WaitGroup
	for i := 1; i < workers; i++ {
		wg.Go(func() { errs[i] = r.work() })
	}
	errs[0] = r.work()
	wg.Wait()
	return cmp.Or(errs...)
}

// size returns the bytes of an image or a band in the content. The texture's size has been bounded.
func (r *reading) size(width, height int) int64 {
	size, _ := r.to.LevelSize(width, height, 1)
	return int64(size)
}

func (r *reading) wanted(at, size int64) bool {
	return at+size > r.offset && at < r.offset+int64(len(r.p))
}

// plan lists the strands that the range touches.
func (r *reading) plan() {
	var at int64
	for level := range r.Levels {
		width, height, images := pixel.LevelExtent(r.Width, level), pixel.LevelExtent(r.Height, level), r.imagesIn(level)
		for first, end := 0, 1; first < images; first, end = end, end+1 {
			for end < images && (r.index == nil || !r.UASTC && r.index.levels[level][end].predicted) {
				end++
			}
			size := r.size(width, height) * int64(end-first)
			if r.wanted(at, size) {
				// It ends with the range, so that a frame is kept only if the next is wanted.
				last := first + int(min(size-1, r.offset+int64(len(r.p))-1-at)/r.size(width, height))
				r.strands = append(r.strands, &strand{level: level, width: width, height: height, image: first, end: last + 1, at: at})
			}
			at += size
		}
	}
}

// work takes strands that nobody has begun, and then helps with those that are left.
func (r *reading) work() error {
	var b band
	for i := r.begun.Add(1) - 1; i < int64(len(r.strands)); i = r.begun.Add(1) - 1 {
		if err := r.finish(r.strands[i], &b); err != nil {
			return err
		}
	}
	for _, s := range r.strands {
		if err := r.finish(s, &b); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) finish(s *strand, b *band) error {
	for {
		at, err := r.take(s, b)
		if errors.Is(err, errFinished) {
			return nil
		}
		if err == nil {
			if err = r.place(b, at); err != nil {
				err = fmt.Errorf("level %d: %w", s.level, err)
			}
		}
		if err != nil {
			r.failed.Store(true)
			return err
		}
	}
}

var errFinished = errors.New("the strand has no more bands")

// take unpacks a strand's next band, and returns where it goes in the content.
func (r *reading) take(s *strand, b *band) (at int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.image == s.end || s.at >= r.offset+int64(len(r.p)) || r.failed.Load() {
		s.uastc, s.slices, s.frame = nil, [2]*etc1s.Slice{}, [2][]etc1s.Block{}
		return 0, errFinished
	}
	b.width, b.height = s.width, min(4*max(bandBlocks/blocksIn(s.width), 1), s.height-s.y)
	if r.UASTC {
		err = r.takeUASTC(s, b)
	} else if err = r.takeETC1S(s, b); err != nil {
		err = fmt.Errorf("level %d, image %d: %w", s.level, s.image, err)
	}
	if err != nil {
		s.image = s.end
		return 0, err
	}
	at = s.at
	s.at += r.size(b.width, b.height)
	if s.y += b.height; s.y == s.height {
		s.image, s.y = s.image+1, 0
	}
	return at, nil
}

func (r *reading) takeUASTC(s *strand, b *band) (err error) {
	switch {
	case s.uastc != nil:
	case r.index != nil:
		s.uastc, err = r.index.levels[s.level][s.image].slices[0].read(r.file)
	default:
		s.uastc, err = readLevel(r.Texture.Texture, r.file, s.level)
	}
	if err == nil {
		n := blocksIn(b.width) * blocksIn(b.height) * uastcBytes
		b.uastc, s.uastc = s.uastc[:n], s.uastc[n:]
	}
	return err
}

func readLevel(t *stored.Texture, file io.ReaderAt, level int) ([]byte, error) {
	var offset int64
	for larger := range level {
		offset += t.LevelPayload(larger)
	}
	data := make([]byte, t.LevelPayload(level))
	return data, t.Read(file, data, offset)
}

func (r *reading) takeETC1S(s *strand, b *band) error {
	im, across := r.index.levels[s.level][s.image], blocksIn(s.width)
	n := across * blocksIn(b.height)
	for i := range r.slices() {
		if s.y == 0 {
			if im.predicted && s.frame[i] == nil {
				return errors.New("it builds on the frame before, but is the first")
			}
			data, err := im.slices[i].read(r.file)
			if err != nil {
				return err
			}
			s.slices[i] = r.book.NewSlice(data, across, im.predicted)
			if s.frame[i] == nil && s.end > s.image+1 {
				s.frame[i] = make([]etc1s.Block, across*blocksIn(s.height))
			}
		}
		b.etc1s[i] = slices.Grow(b.etc1s[i][:0], n)[:n]
		rows := b.etc1s[i]
		if s.frame[i] != nil {
			rows = s.frame[i][s.y/4*across:][:n]
		}
		if err := s.slices[i].Next(rows); err != nil {
			return err
		}
		copy(b.etc1s[i], rows)
	}
	return nil
}

// place transcodes what the range has of a band.
func (r *reading) place(b *band, at int64) error {
	size, start := r.size(b.width, b.height), at-r.offset
	switch {
	case !r.wanted(at, size):
		return nil
	case start >= 0 && start+size <= int64(len(r.p)):
		return r.write(r.p[start:start+size], b)
	}
	b.partial = slices.Grow(b.partial[:0], int(size))[:size]
	err := r.write(b.partial, b)
	copy(r.p[max(start, 0):], b.partial[max(-start, 0):])
	return err
}
