package engine_test

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
)

// acknowledged is all that the Manager has acknowledged in a run.
type acknowledged struct {
	items   []*item
	started []startedRead
	others  []func() error // each ends something that is no resource
	seeds   uint64
}

// item is a handle, and the levels that it must read back as. A nil level is undefined.
// The methods of a trial take a nil item, whose create failed, and do nothing.
type item struct {
	name   string
	handle resmgr.Resource
	levels [][]byte
	late   bool // it was Pending, so a fault may yet fail it
}

type startedRead struct {
	resmgr.Read
	got, want []byte
}

func (r *trial) noise(size int) []byte {
	r.seeds++
	return noise(r.seeds, size)
}

func (r *trial) keep(name string, h resmgr.Resource, err error, levels ...[]byte) *item {
	r.t.Helper()
	state, _ := r.State(h)
	if !r.did(err) {
		return nil
	}
	it := &item{name, h, levels, state == resmgr.Pending || state == resmgr.Failed}
	r.items = append(r.items, it)
	return it
}

func (r *trial) forget(it *item) {
	r.items = slices.DeleteFunc(r.items, func(o *item) bool { return o == it })
}

func (r *trial) release(items ...*item) {
	r.t.Helper()
	for _, it := range items {
		if it != nil {
			r.must(r.Release(it.handle))
			r.forget(it)
		}
	}
}

// must is did for a call that no fault excuses.
func (r *trial) must(err error) {
	r.t.Helper()
	if r.did(nil); err != nil {
		r.errorf("%v", err)
	}
}

func (r *trial) source(content []byte) resmgr.Source {
	return faultySource{r.injector, bytes.NewReader(content)}
}

// levelsOf cuts a texture's content into its levels.
func levelsOf(d resmgr.TextureDesc, content func(size int) []byte) (levels [][]byte) {
	w, h, blockBytes := d.Format.Block()
	slices := max(d.Layers, 1)
	if d.Cube {
		slices *= 6
	}
	for level := range max(d.Levels, 1) {
		side := func(n int) int { return max(n>>level, 1) }
		levels = append(levels, content((side(d.Width)+w-1)/w*((side(d.Height)+h-1)/h)*side(d.Depth)*slices*blockBytes))
	}
	return levels
}

func (r *trial) texture(d resmgr.TextureDesc) *item {
	r.t.Helper()
	levels := levelsOf(d, r.noise)
	d.Category = cmp.Or(d.Category, counted)
	h, err := r.NewTexture(d, slices.Concat(levels...))
	return r.keep(d.Name, h, err, levels...)
}

func (r *trial) textureFromSource(d resmgr.TextureDesc) *item {
	r.t.Helper()
	levels := levelsOf(d, r.noise)
	d.Category = cmp.Or(d.Category, counted)
	h, err := r.NewTextureFrom(d, r.source(slices.Concat(levels...)))
	return r.keep(d.Name, h, err, levels...)
}

func (r *trial) buffer(d resmgr.BufferDesc) *item {
	r.t.Helper()
	data := r.noise(int(d.Size))
	d.Category = cmp.Or(d.Category, counted)
	h, err := r.NewBuffer(d, data)
	return r.keep(d.Name, h, err, data)
}

// write changes 4 rows of 16 bytes in a square RGBA8 texture, or 64 bytes in a buffer.
func (r *trial) write(it *item, side int) {
	r.t.Helper()
	if it == nil {
		return
	}
	const pitch = 24
	data, content := r.noise(4*pitch), bytes.Clone(it.levels[0])
	var err error
	switch h := it.handle.(type) {
	case resmgr.Buffer:
		copy(content[16:], data[:64])
		err = r.WriteBuffer(h, 16, data[:64])
	case resmgr.Texture:
		for row := range 4 {
			copy(content[((1+row)*side+2)*4:], data[row*pitch:][:16])
		}
		err = r.WriteTexture(h, resmgr.Region{X: 2, Y: 1, Width: 4, Height: 4}, data, pitch)
	}
	if r.did(err) {
		it.levels[0] = content
	}
}

// compare reads a level back. An error is the caller's to judge; wrong bytes never pass.
func (r *trial) compare(it *item, level int) (err error) {
	r.t.Helper()
	var got []byte
	switch h := it.handle.(type) {
	case resmgr.Buffer:
		got, err = r.ReadBuffer(h)
	case resmgr.Texture:
		got, err = r.ReadTexture(h, level)
	}
	if err == nil && !bytes.Equal(got, it.levels[level]) {
		r.errorf("level %d of %q reads back as other bytes", level, it.name)
	}
	return err
}

func (r *trial) read(items ...*item) {
	r.t.Helper()
	for _, it := range items {
		if it != nil {
			r.did(r.compare(it, 0))
		}
	}
}

func (r *trial) startRead(it *item) {
	r.t.Helper()
	if it == nil {
		return
	}
	s := startedRead{got: make([]byte, len(it.levels[0])), want: it.levels[0]}
	var err error
	switch h := it.handle.(type) {
	case resmgr.Buffer:
		s.Read, err = r.StartReadBuffer(h, 0, s.got)
	case resmgr.Texture:
		s.Read, err = r.StartReadTexture(h, resmgr.Region{}, s.got)
	}
	if r.did(err) {
		r.started = append(r.started, s)
	}
}

func (r *trial) collectReads() {
	r.t.Helper()
	r.started = slices.DeleteFunc(r.started, func(s startedRead) bool {
		done, err := s.Poll()
		if r.did(err); done && !bytes.Equal(s.got, s.want) {
			r.errorf("a started read gave other bytes")
		}
		return done
	})
}

// frame uses the items, and does the rest, in one frame.
func (r *trial) frame(items []*item, rest ...func()) {
	r.t.Helper()
	if !r.did(r.BeginFrame()) {
		return
	}
	for _, it := range items {
		if it == nil {
			continue
		}
		var err error
		switch h := it.handle.(type) {
		case resmgr.Buffer:
			_, err = r.UseBuffer(h)
		case resmgr.Texture:
			_, err = r.UseTexture(h)
		}
		r.did(err)
	}
	for _, do := range rest {
		do()
	}
	r.fences = append(r.fences, r.gpu.submitted()+1)
	r.did(r.EndFrame())
}

// readAllBack is for when the fault is over. Only a resource that failed while Pending may then give an error.
func (r *trial) readAllBack() {
	r.must(r.WaitIdle())
	for _, s := range r.started {
		r.must(s.Wait())
	}
	r.collectReads()
	for _, it := range r.items {
		for level, want := range it.levels {
			if want == nil {
				continue
			}
			err := r.compare(it, level)
			if state, _ := r.State(it.handle); err != nil && (!it.late || state != resmgr.Failed || !errors.Is(err, r.err)) {
				r.errorf("after the fault, %q is %v: %v", it.name, state, err)
			}
		}
	}
}

// worksAgain shows that a fault which is over has left nothing broken.
func (r *trial) worksAgain() {
	it := r.texture(square("afterwards", 8))
	for range 3 {
		r.frame([]*item{it}, func() { r.write(it, 8) })
	}
	r.read(it)
}

func (r *trial) endOthers() {
	for _, end := range slices.Backward(r.others) {
		if err := end(); !errors.Is(r.err, device.ErrLost) {
			r.must(err)
		}
	}
}

// letAllGo releases everything, after which the budgets hold the Manager's own buffers alone.
func (r *trial) letAllGo() {
	r.release(slices.Clone(r.items)...)
	r.endOthers()
	r.must(r.FrameScope().Drain())
	r.must(r.WaitIdle())
	s, c := r.Snapshot(), r.spy.Counts()
	var own uint64
	for _, h := range s.Heaps {
		own += h.Staging
	}
	vram, ram := r.Budgets()
	if len(s.Resources) > 0 || vram.Used != c.DeviceBytes || ram.Used != c.HostBytes || vram.Used+ram.Used != own || inside(r.Manager).Outstanding() != 0 {
		r.errorf("with all released: %d resources, %+v, %+v, %d bytes outstanding, %d of staging; the driver has %+v", len(s.Resources), vram, ram, inside(r.Manager).Outstanding(), own, c)
	}
}
