package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing/synctest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/host"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/driver"
	simdriver "github.com/resmgr/resmgr/internal/driver/sim"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
)

// workload touches every feature, and carries on past every error.
func (r *trial) workload() {
	r.virtualTextures(false)
	r.virtualTextures(true)
	tiles := r.Snapshot().Transfers.Evicted
	r.shapes()
	r.ownership()
	r.defragmentation()
	if r.gpu.Info().API != driver.OpenGL {
		r.aliasing()
		r.lowLevel()
	}
	if gpu, ok := r.gpu.Driver.(*simdriver.Driver); ok && gpu.Uploaders().Queue != nil {
		r.severalQueues(gpu)
	}
	r.hostMemory()
	r.loading()
	r.eviction()
	r.feedback()
	if r.n != 0 {
		return
	}
	if t := r.Snapshot().Transfers; t.Moved == 0 || t.Evicted == tiles || r.calls[spillWrite].Load() < 3 {
		r.errorf("the workload should move, evict and spill, and gave %+v with %d spill writes", t, r.calls[spillWrite].Load())
	}
}

// virtualTextures moves a view over more tiles than fit, and then has a buffer take their memory.
func (r *trial) virtualTextures(atlas bool) {
	desc := resmgr.VirtualDesc{Name: "virtual", Category: counted, Format: pixel.RGBA8, Width: 1024, Height: 256, Atlas: atlas}
	desc.Read = func([]byte, resmgr.Region) error { return r.at(fileRead) }
	h, err := r.NewVirtualTexture(desc)
	it := r.keep(desc.Name, h, err)
	if it == nil {
		return
	}
	evicted := r.Snapshot().Transfers.Evicted
	use := func() {
		_, err := r.UseVirtual(h)
		r.did(err)
	}
	for at := range 12 {
		r.did(r.Request(h, resmgr.Region{X: at / 3 * 256, Width: 256, Height: 128}))
		r.frame(nil, use)
	}
	r.did(r.WaitResident(h))
	crowding, err := r.TrackBuffer(resmgr.BufferDesc{Name: "crowding", Size: 256 * KiB})
	other := r.keep("crowding", crowding, err)
	for range 3 {
		r.frame(nil, use)
	}
	if r.n == 0 && r.Snapshot().Transfers.Evicted == evicted {
		r.errorf("the workload should evict tiles")
	}
	r.frame(nil, use, func() { r.release(it, other) })
	if slices.Contains(r.items, it) { // the frame did not begin
		r.release(it, other)
	}
	r.did(r.WaitIdle())
}

func (r *trial) shapes() {
	var all []*item
	for _, d := range []resmgr.TextureDesc{
		{Name: "flat", Format: pixel.RGBA8, Width: 16, Height: 16, Levels: 3},
		{Name: "array", Format: pixel.R8, Width: 5, Height: 3, Layers: 3, Levels: 2},
		{Name: "cube", Format: pixel.RGBA8, Width: 4, Height: 4, Cube: true},
		{Name: "cubes", Format: pixel.R8, Width: 4, Height: 4, Cube: true, Layers: 2},
		{Name: "volume", Format: pixel.RGBA8, Width: 4, Height: 4, Depth: 4},
		{Name: "blocks", Format: pixel.BC7, Width: 8, Height: 8},
	} {
		all = append(all, r.texture(d))
	}
	for _, d := range []resmgr.TextureDesc{
		{Name: "multisampled", Format: pixel.RGBA8, Width: 8, Height: 8, Samples: 4},
		{Name: "transient", Format: pixel.RGBA8, Width: 8, Height: 8, Usage: resmgr.RenderTarget | resmgr.Transient},
	} {
		h, err := r.NewTexture(d, nil)
		all = append(all, r.keep(d.Name, h, err))
	}
	// One colour filters to itself on every device.
	plain := func(colour byte, side int) []byte { return bytes.Repeat([]byte{colour, 0, 255, 255}, side*side) }
	h, err := r.NewTexture(resmgr.TextureDesc{Name: "filtered", Format: pixel.RGBA8, Width: 4, Height: 4, Levels: 2, GenerateMips: true}, plain(0, 4))
	if it := r.keep("filtered", h, err, plain(0, 4), plain(0, 2)); it != nil && r.did(r.WriteTexture(h, resmgr.Region{}, plain(255, 4), 0)) {
		if it.levels[0] = plain(255, 4); r.did(r.GenerateMips(h)) {
			it.levels[1] = plain(255, 2)
		}
	}

	flat, sourced := all[0], r.textureFromSource(square("sourced", 8))
	small := r.buffer(resmgr.BufferDesc{Name: "small", Size: 200, Usage: resmgr.Uniform})
	large := r.buffer(resmgr.BufferDesc{Name: "larger than staging", Size: 40 * KiB, Usage: resmgr.Vertex})
	data := r.noise(300)
	b, err := r.NewBufferFrom(resmgr.BufferDesc{Name: "sourced buffer", Size: 300}, r.source(data))
	all = append(all, sourced, small, large, r.keep("sourced buffer", b, err, data))
	r.write(flat, 16)
	r.did(r.Flush())
	r.write(large, 0)
	r.read(flat, large)
	for _, size := range []int{100, 20 * KiB} { // the second outgrows the ring
		r.frame(all, func() {
			_, err := r.FrameData(r.noise(size))
			r.did(err)
			r.write(small, 0)
			r.startRead(small)
			r.startRead(flat)
			r.write(flat, 16)
			r.collectReads()
		})
	}
	r.release(large, all[6], all[7])
}

func (r *trial) ownership() {
	data := r.noise(8 * 8 * 4)
	immutable := func(name string) *item {
		d := square(name, 8)
		d.Immutable = true
		h, err := r.NewTexture(d, data)
		return r.keep(name, h, err, data)
	}
	first, twin := immutable("shared"), immutable("twin")
	r.release(first)
	if twin != nil {
		h, err := r.RetainTexture(twin.handle.(resmgr.Texture))
		r.must(errors.Join(err, r.Release(twin.handle)))
		twin.handle, err = r.MoveTexture(h)
		r.must(err)
	}

	old, with := r.texture(square("replaced", 4)), r.texture(square("replacement", 8))
	r.frame([]*item{old, twin}, func() {
		if old != nil && with != nil && r.did(r.ReplaceTexture(old.handle.(resmgr.Texture), with.handle.(resmgr.Texture))) {
			*old = item{old.name, old.handle, with.levels, with.late}
			r.forget(with)
		}
		if it := r.buffer(resmgr.BufferDesc{Name: "of one frame", Size: 64}); it != nil {
			r.must(r.FrameScope().Hold(r.Owned(it.handle)))
			r.forget(it)
		}
	})

	scope := handles.NewScope("level")
	if parent, child := r.buffer(resmgr.BufferDesc{Name: "parent", Size: 64}), r.texture(square("child", 4)); parent != nil && child != nil {
		r.must(errors.Join(scope.Nest("room").Hold(r.Owned(parent.handle)), handles.Adopt(r.Owned(parent.handle), r.Owned(child.handle))))
		r.frame([]*item{old, parent, child})
		r.forget(parent)
		r.forget(child)
	}
	r.must(scope.End())
	tracked, err := r.TrackTexture(square("swapchain", 16))
	r.keep("swapchain", tracked, err)
}

func (r *trial) defragmentation() {
	var kept, gaps []*item
	for i := range 12 {
		var it *item
		if name := fmt.Sprint("movable", i); i%8 == 0 {
			it = r.texture(resmgr.TextureDesc{Name: name, Format: pixel.RGBA8, Width: 32, Height: 32, Movable: true})
		} else {
			it = r.buffer(resmgr.BufferDesc{Name: name, Size: 8 * KiB, Movable: true})
		}
		if i%4 == 0 || i == 9 {
			kept = append(kept, it)
		} else {
			gaps = append(gaps, it)
		}
	}
	r.frame(nil)
	r.release(gaps...)
	for range 4 {
		r.frame(kept, func() { r.write(kept[1], 0) })
	}
}

func (r *trial) aliasing() {
	target := square("target", 16)
	target.Usage = resmgr.RenderTarget | resmgr.Sampled
	textures, buffers, err := r.NewAliased(
		[]resmgr.AliasedTexture{{TextureDesc: target, LastPass: 1}, {TextureDesc: target, FirstPass: 2, LastPass: 3}},
		[]resmgr.AliasedBuffer{{BufferDesc: resmgr.BufferDesc{Name: "histogram", Size: 256, Usage: resmgr.Storage}, FirstPass: 1, LastPass: 2}})
	if r.did(err) {
		all := []*item{r.keep("target", textures[0], nil), r.keep("target", textures[1], nil), r.keep("histogram", buffers[0], nil)}
		r.frame(all)
		r.release(all...)
	}
}

func (r *trial) lowLevel() {
	a := r.Allocator()
	allocate := func(size uint64, opts device.AllocOptions) (device.Allocation, bool) {
		al, err := a.Alloc(device.Requirements{Size: size, Align: 256, TypeBits: ^uint32(0), Linear: true}, opts)
		return al, r.did(err)
	}
	if al, ok := allocate(1000, device.AllocOptions{Name: "mapped", Placement: device.Placement{Access: device.Readback}}); ok {
		r.did(a.Flush(al, 0, 1000))
		r.did(a.Invalidate(al, 0, 1000))
		r.must(a.Free(al))
	}

	var movable []device.Allocation
	for i := range 7 {
		if al, ok := allocate(10*KiB, device.AllocOptions{Name: fmt.Sprint("raw", i), Movable: true}); ok {
			movable = append(movable, al)
		}
	}
	var live []device.Allocation
	for i, al := range movable {
		if i%3 == 0 {
			live = append(live, al)
		} else {
			r.must(a.Free(al))
		}
	}
	moves, err := a.Defragment(MiB)
	if r.did(err); r.n == 0 && len(moves) == 0 {
		r.errorf("the workload should be offered moves")
	}
	for _, move := range moves {
		r.must(a.Free(move.To))
	}
	for _, al := range live {
		r.must(a.Free(al))
	}

	pool, err := a.NewPool(device.PoolOptions{Name: "pool", BlockSize: 4 * KiB, MinBlocks: 2})
	if !r.did(err) {
		return
	}
	if al, ok := allocate(4*KiB, device.AllocOptions{Name: "pooled memory", Pool: pool}); ok {
		defer func() { r.must(a.Free(al)) }()
	}
	r.buffer(resmgr.BufferDesc{Name: "pooled", Size: 512, Pool: pool})
	r.others = append(r.others, func() error {
		if r.lifted.Load() { // else its buffer is still alive
			return errors.Join(r.WaitIdle(), pool.Close())
		}
		return nil
	})
}

// severalQueues releases what the transfer queue is filling, and then what the program's other queue is reading.
func (r *trial) severalQueues(gpu *simdriver.Driver) {
	dropped, err := r.NewTexture(square("dropped", 64), r.noise(64*64*4))
	if err == nil {
		r.must(r.Release(dropped))
	}
	r.did(err)

	desc := resmgr.BufferDesc{Name: "concurrent", Size: 256, Usage: resmgr.Storage | resmgr.Concurrent}
	src, dst := r.buffer(desc), r.buffer(desc)
	if src == nil || dst == nil {
		return
	}
	r.frame(nil, func() {
		from, err := r.UseBuffer(src.handle.(resmgr.Buffer))
		to, err2 := r.UseBuffer(dst.handle.(resmgr.Buffer))
		if !r.did(errors.Join(err, err2)) || len(r.gpu.held) > 0 { // the other queue would wait for work that is held back
			return
		}
		serial, err := gpu.SubmitOther([]driver.Op{{Kind: driver.OpCopy, Src: objectOf(from), Dst: objectOf(to), Size: desc.Size}})
		r.must(err)
		gpu.Await(serial)
		r.gpu.others = serial
		dst.levels[0] = src.levels[0]
		r.write(src, 0)
		r.release(src)
	})
	r.read(dst)
}

func (r *trial) hostMemory() {
	scratch, err := host.NewDoubleFrame(2*KiB, host.Options{Name: "scratch", Owner: r.HostOwner()})
	if r.did(err) {
		r.others = append(r.others, scratch.Close)
		r.frame(nil, func() {
			_, err := scratch.Alloc(100, 8)
			r.must(err)
		})
	}
	heap, err := host.NewHeap(4*KiB, host.Options{Name: "heap", MaxSize: 64 * KiB, Owner: r.HostOwner()})
	if r.did(err) {
		if b, err := heap.Malloc(6 * KiB); r.did(err) {
			r.must(heap.Free(b))
		}
		r.must(heap.Close())
	}
}

func sweepTile(name string) resmgr.TextureDesc {
	return resmgr.TextureDesc{Name: name, Category: "world", Format: pixel.RGBA8, Width: 64, Height: 64, Levels: 3, Evictable: true}
}

var triangle = fixture.Triangle()

func (r *trial) loading() {
	const dxgiRGBA8 = 28
	files := &faultyFS{injector: r.injector, files: maps.Clone(triangle)}
	ktx, dds, edited := levelsOf(sweepTile(""), r.noise), levelsOf(sweepTile(""), r.noise), r.noise(4*4*4)
	files.write("streamed.ktx2", fixture.KTX2(uint32(pixel.RGBA8), 64, 64, 0, 0, 1, 3, 0, ktx...))
	files.write("streamed.dds", fixture.DDS(dxgiRGBA8, 64, 64, 3, 1, false, slices.Concat(dds...)))
	files.write("edited.dds", fixture.DDS(dxgiRGBA8, 4, 4, 1, 1, false, edited))

	opts := loader.Options{Category: "world", Evictable: true, Workers: 1}
	for i, name := range []string{"streamed.ktx2", "streamed.dds"} {
		if a, err := loader.LoadFS(r.Manager, files, name, opts); r.did(err) {
			r.keep(name, a.Textures[0].Handle, nil, [][][]byte{ktx, dds}[i]...)
		}
	}
	if a, err := loader.LoadFS(r.Manager, files, "scene.gltf", opts); r.did(err) {
		r.readScene(a)
		r.must(a.Release())
	}

	reloaded := map[string]bool{}
	opts.Watch, opts.OnDone = time.Second, func(name string, err error) {
		files.mu.Lock()
		defer files.mu.Unlock()
		reloaded[name] = r.allowed(err) || reloaded[name]
	}
	l, err := loader.New(r.Manager, files, opts)
	if err != nil {
		r.t.Fatal(err)
	}
	scene := l.Scene("scene.glb", loader.Request{})
	synctest.Wait()
	a, err := scene.Wait()
	if !r.did(err) {
		a = nil
	}
	load := l.Texture("edited.dds", loader.Request{})
	synctest.Wait()
	loaded := r.did(load.Wait())

	clear(reloaded)
	next := r.noise(8 * 4 * 4)
	files.write("edited.dds", fixture.DDS(dxgiRGBA8, 8, 4, 1, 1, false, next))
	for _, touched := range []string{"scene.glb", ""} { // one at a time, since reloads have no order
		time.Sleep(2500 * time.Millisecond)
		if synctest.Wait(); touched != "" {
			files.write(touched, triangle[touched].Data)
		}
	}
	if r.n == 0 && len(reloaded) != 2 {
		r.errorf("the workload should reload two files, and reloaded %v", reloaded)
	}
	if a != nil {
		r.readScene(a)
	}
	r.must(errors.Join(scene.Release(), l.Close()))
	switch {
	case reloaded["edited.dds"]:
		r.keep("edited.dds", load.Handle, nil, next)
	case loaded:
		r.keep("edited.dds", load.Handle, nil, edited)
	default:
		r.must(load.Release())
	}
}

func (r *trial) readScene(a *loader.Asset) {
	slots := a.Materials[0].Slots
	r.read(
		&item{name: "colour", handle: slots[loader.BaseColorSlot].Texture, levels: [][]byte{fixture.Colour.Pix}},
		&item{name: "normal", handle: slots[loader.NormalSlot].Texture, levels: [][]byte{fixture.Normal.Pix}},
		&item{name: "geometry", handle: a.Buffers[0].Handle, levels: [][]byte{slices.Concat(fixture.Vertices, fixture.Pack[uint16](0, 0, 2, 1, 0, 0))}})
}

func (r *trial) eviction() {
	var tiles []*item
	for i := range 10 {
		switch d := sweepTile(fmt.Sprint("tile", i)); i % 5 {
		case 0:
			tiles = append(tiles, r.textureFromSource(d))
		case 1:
			tiles = append(tiles, r.buffer(resmgr.BufferDesc{Name: d.Name, Category: d.Category, Size: 20 * KiB, Evictable: true}))
		case 2:
			d.Usage = resmgr.Storage // the GPU may write it, so it is saved whenever it is evicted
			fallthrough
		default:
			tiles = append(tiles, r.texture(d))
		}
		r.did(r.Flush())
	}
	steer := func(it *item, call func(resmgr.Resource) error) {
		if it != nil {
			r.did(call(it.handle))
		}
	}
	walk := func() {
		for at := 0; at < len(tiles); at += 2 {
			r.frame(tiles[at : at+2])
			r.frame(tiles[at:at+2], func() { r.write(tiles[(at+3)%len(tiles)], 64) })
		}
	}
	walk()
	steer(tiles[0], r.Pin)
	steer(tiles[3], r.Prefetch)
	steer(tiles[4], func(h resmgr.Resource) error { return r.Hint(h.(resmgr.Texture), 1) })

	// These need what the tiles hold: the first waits for evictions, the second for the first's memory.
	for _, name := range []string{"crowding", "following"} {
		it := r.buffer(resmgr.BufferDesc{Name: name, Category: "world", Size: 64 * KiB})
		r.frame([]*item{it})
		r.read(it)
		r.release(it)
	}
	steer(tiles[0], r.Unpin)
	r.did(r.SetProfile(r.profile(sweepVRAM * 7 / 8)))
	walk()
	if r.unified {
		r.parking()
	}
	r.frame(nil, func() {
		steer(tiles[1], r.WaitResident)
		r.read(tiles[2])
		r.startRead(tiles[3])
	})
	r.did(r.SetProfile(r.profile(sweepVRAM)))
	r.did(r.WaitIdle())
}

// feedback makes its buffer when memory is full, and releases a texture whose word is on its way back.
func (r *trial) feedback() {
	seen, dropped := r.textureFromSource(sweepTile("seen")), r.texture(sweepTile("dropped"))
	ask := func(it *item, level int) {
		if it != nil {
			_, err := r.FeedbackID(it.handle.(resmgr.Texture))
			r.did(errors.Join(err, r.Request(it.handle.(resmgr.Texture), resmgr.Region{Level: level})))
		}
	}
	made := false
	for i := range 6 {
		r.frame(nil, func() {
			if _, err := r.UseFeedback(); !errors.Is(err, resmgr.ErrPending) {
				made = r.did(err)
			}
			if ask(seen, 1-i/3); i < 3 {
				ask(dropped, 0)
			} else if i == 3 {
				r.release(dropped)
			}
		})
	}
	r.Streaming()
	if r.did(r.WaitIdle()); r.n == 0 && !made {
		r.errorf("the workload should make the feedback buffer")
	}
}

// parking makes a buffer whose content must pass through RAM that Evictable resources hold.
func (r *trial) parking() {
	r.did(r.WaitIdle())
	vram, ram := r.Budgets()
	h, err := r.TrackBuffer(resmgr.BufferDesc{Name: "the rest", Size: vram.Limit - min(vram.Used+ram.Used, vram.Limit-1)})
	rest := r.keep("the rest", h, err)
	parked := r.buffer(resmgr.BufferDesc{Name: "parked", Size: 76 * KiB})
	if r.write(parked, 0); r.n == 0 && inside(r.Manager).Parked() != 1 {
		r.errorf("the workload should park content")
	}
	r.frame([]*item{parked})
	r.release(rest)
}
