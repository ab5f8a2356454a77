package drivertest

import (
	"errors"
	"sync"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// testConcurrency makes every call that any goroutine may, while the render thread submits.
func testConcurrency(r *rig) {
	const workers, rounds = 6, 30
	own := buffer(512, driver.Vertex)
	n := r.needs(own)
	step := roundUp(n.Size, max(n.Align, r.info.Limits.Atom))
	hosts := r.hostTypes(own)
	var blocks []driver.Memory
	for _, t := range hosts {
		blocks = append(blocks, r.allocate(driver.Request{Type: t, Size: workers * step, Map: true}))
	}
	imageType := r.deviceType(r.needs(flat(pixel.RGBA8, 8, 8, 0)).Types)

	var wg sync.WaitGroup
	defer wg.Wait()
	var objects [workers]driver.Object
	var wants [workers][]byte
	for w := range workers {
		wg.Go(func() {
			block, at := blocks[w%len(hosts)], uint64(w)*step
			for i := range rounds {
				s := flat(pixel.RGBA8, 8+i, 8+w, 0)
				needs, err := r.d.Needs(s)
				if err == nil && !r.d.Info().RenderThreadOnly {
					err = churn(r.d, s, needs, imageType)
					if objects[w].Handle != 0 {
						r.d.Destroy(objects[w : w+1])
					}
					var made error
					objects[w], made = r.d.Create(own, block, at, n.Size)
					err = errors.Join(err, made)
					wants[w] = noise(own.Size)
					copy(block.Mapped[at:], wants[w])
					if !r.coherent(hosts[w%len(hosts)]) {
						err = errors.Join(err, r.d.Flush(block, at, step), r.d.Invalidate(block, at, step))
					}
				}
				if err != nil {
					r.Errorf("goroutine %d, round %d: %v", w, i, err)
					return
				}
			}
		})
	}
	for i := range 10 {
		s := flat(pixel.RGBA8, 20+i, 20, 2)
		r.roundTrip(r.place(s), s)
	}
	wg.Wait()
	for w, o := range objects {
		if o.Handle != 0 {
			r.equal("a buffer from another goroutine", r.readBuffer(r.adopt(own, o), own.Size), wants[w])
		}
	}
}

// churn makes and ends a resource in each of the two ways.
func churn(d driver.Driver, s driver.Spec, n driver.Needs, memoryType int) error {
	req := driver.Request{Type: memoryType, Size: n.Size}
	o, m, err := d.CreateDedicated(s, req)
	if err != nil {
		return err
	}
	d.Destroy([]driver.Object{o})
	d.Free(m)
	if n.RequiresDedicated {
		return nil
	}
	if m, err = d.Allocate(req); err != nil {
		return err
	}
	defer d.Free(m)
	if o, err = d.Create(s, m, 0, n.Size); err != nil {
		return err
	}
	d.Destroy([]driver.Object{o})
	return nil
}
