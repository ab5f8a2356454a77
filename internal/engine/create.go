package engine

import (
	"errors"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/lane"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
)

// Creation is a resource on its way into the tables. The caller fills in the exported fields.
// Until it is published it is the creating goroutine's alone, and undoing it leaves no trace.
type Creation struct {
	Key    lane.Key // of a plain texture
	Label  registry.Label
	Spec   driver.Spec
	Traits Traits
	Pool   *memory.Pool
	At     stack.Trace

	content  dedup.Content
	request  alloc.Request
	stream   *streamed
	virtual  *virtual // whose table this is
	internal bool     // the program never sees it
	category uint16
	reserved ledger.Reservation // in that category
	awaited  uint64             // the room that evictions must make for it, if it has no place
	backing
	aliases    *aliasGroup      // or the memory that it shares with others
	payload    transfer.Payload // the content, unless it was written in place
	parked     *spill.Copy      // or the content, while there is no RAM for a payload
	filledSize uint64           // or the bytes that the device's Filler has put in a texture
	handle     registry.Handle
}

// Create makes a resource from data, from a Source, or with neither.
func (e *Engine) Create(c *Creation, data []byte, src Source) (registry.Handle, error) {
	if data != nil || src != nil {
		if err := c.checkContent(data, src); err != nil {
			return registry.Handle{}, err
		}
		c.identify(data)
	}
	e.mu.Lock()
	e.core.Leave()
	defer e.endCreate(c)
	if err := e.build(c, data, src); err != nil {
		return registry.Handle{}, e.core.NoteCreate(registry.KindOf(&c.Spec), c.Label.Name, err)
	}
	return c.handle, nil
}

// endCreate ends the call, and gives up its lock. It also runs if a Source panics.
func (e *Engine) endCreate(c *Creation) {
	e.abandon(c)
	e.core.ComeBack()
	e.unlock()
}

// abandon undoes whatever was not published.
func (e *Engine) abandon(c *Creation) {
	e.giveUpMemory(c)
	if c.parked != nil {
		e.spill.Release(c.parked)
	}
	if s := c.stream; s != nil {
		e.streaming.forgetContent(s)
		e.undo(&s.tail)
	}
}

func (e *Engine) giveUpMemory(c *Creation) {
	if c.payload.Bytes != nil {
		e.transfers.Discard(c.payload)
		c.payload = transfer.Payload{}
	}
	e.undo(&c.backing)
	c.reserved.Cancel()
}

// build takes a creation through every step. It may unlock.
func (e *Engine) build(c *Creation, data []byte, src Source) (err error) {
	if err = e.prepare(c); err != nil {
		return err
	}
	if data, err = e.completeContent(c, data); err != nil {
		return err
	}
	// A twin needs no place, so the Source of what may have one is read first, unless it could never fit.
	readFirst := src != nil && (c.stream != nil || c.Traits.Immutable && e.alloc.CanEverHold(&c.request))
	if readFirst {
		if data, err = e.readContent(c, src); err != nil {
			return err
		}
	}
	if e.joinTwin(c) {
		return nil
	}
	e.widenLeaseFor(&c.request)
	if c.stream != nil {
		data, err = e.placeStream(c, data, src)
	} else {
		err = e.placeOrAwait(c, c.request.Size)
	}
	if err != nil {
		return err
	}
	if src != nil && !readFirst {
		if data, err = e.readContent(c, src); err != nil {
			return err
		}
	}
	if err = e.makeFirstObject(c); err != nil {
		return err
	}
	if data != nil {
		if err = e.fill(c, data); err != nil {
			return err
		}
	}
	// While the lock was released the Engine may have closed, or another goroutine may have made a twin.
	if e.core.Broken != nil {
		return e.core.Broken
	}
	if !e.joinTwin(c) {
		if data == nil && !c.internal {
			e.lendFor(c)
		}
		e.publish(c, uint64(len(data)))
	}
	return nil
}

// prepare checks a creation against the profile, and fills in its request. It may unlock.
func (e *Engine) prepare(c *Creation) (err error) {
	if e.core.Broken != nil {
		return e.core.Broken
	}
	if err := e.core.Admits(&c.Spec); err != nil && !e.ledger.VRAM.Warns() && !c.Traits.Tracked && c.virtual == nil {
		return err
	}
	if c.Traits.Evictable {
		c.stream = newStreamed(&c.Spec, c.Traits)
	}
	e.fillRequest(&c.request, &c.Spec, c.Traits, c.Label.Name)
	if c.stream != nil || c.Traits.Tracked || c.Spec.Shared != 0 || !e.alloc.Predict(&c.request.Needs, &c.Spec) {
		e.mu.Unlock()
		err = c.askDriver(e.drv)
		e.mu.Lock()
	}
	c.category = e.ledger.Category(c.Label.Category)
	switch {
	case e.core.Broken != nil:
		return e.core.Broken
	case c.Pool != nil && c.Traits.Movable:
		return invalid("Pool", "a Movable resource cannot be in a custom pool")
	case c.Pool != nil && err == nil:
		c.request.Pool, err = c.Pool.In(e.core)
	}
	if err == nil {
		err = e.checkMapped(c)
	}
	if err == nil {
		err = c.prepareExternal()
	}
	return err
}

// askDriver learns all that the resource will ever need of its memory, so that nothing is asked later.
func (c *Creation) askDriver(drv driver.Driver) (err error) {
	switch {
	case c.stream != nil:
		if err = c.stream.askDriver(drv); err == nil {
			c.request = c.stream.request(0, c.Label.Name)
		}
	case c.Traits.Tracked:
		c.request.Needs = estimate(drv, &c.Spec)
	default:
		c.request.Needs, err = needsOf(drv, c.Spec)
	}
	return err
}

// needsOf returns the driver's needs, with an alignment that also suits the program.
func needsOf(drv driver.Driver, spec driver.Spec) (driver.Needs, error) {
	needs, err := drv.Needs(spec)
	if err == nil && spec.Align != 0 {
		_, needs.Align = alloc.Pad(0, uint64(spec.Align), needs.Align)
	}
	return needs, err
}

// estimate returns the needs of a tracked object, which the driver need not be able to make.
func estimate(drv driver.Driver, spec *driver.Spec) driver.Needs {
	size := spec.Size
	if spec.Shape != driver.Buffer {
		if needs, err := drv.Needs(*spec); err == nil {
			size = needs.Size
		} else {
			size = max(size, size*uint64(spec.Samples))
		}
	}
	return driver.Needs{Size: size, Align: 1, Types: ^uint32(0), RequiresDedicated: true, Estimated: true}
}

// residentSpec returns the spec of the object that the resource starts with.
func (c *Creation) residentSpec() *driver.Spec {
	if s := c.stream; s != nil && s.Tailed && s.evicted() {
		tail := s.Spec.From(s.top)
		return &tail
	}
	return &c.Spec
}

// makeFirstObject makes the object, unless that must be left to the render thread. It may unlock.
func (e *Engine) makeFirstObject(c *Creation) (err error) {
	if !c.place.Placed() || e.info.RenderThreadOnly || c.Traits.Tracked || !e.alloc.Ready(&c.place) {
		return nil
	}
	vram := &e.ledger.VRAM
	c.request.NoSpill = vram.Evictable() > 0 && vram.Action == budget.Evict
	c.object, err = e.alloc.Create(&c.place, &c.request, c.residentSpec())
	if err != nil && c.Pool == nil && errors.Is(err, driver.ErrOutOfMemory) && e.lowerCeiling() {
		c.awaited = e.alloc.Cost(&c.request)
		return nil
	}
	return err
}

// mayHaveTwin reports whether c may stand in for its like, and the reverse.
func (c *Creation) mayHaveTwin() bool {
	return c.Traits.Immutable && c.content.Known() && c.Pool == nil
}

func (c *Creation) twinKey() dedup.Key {
	key := dedup.Key{Content: c.content, Spec: c.Spec}
	if c.Traits.Movable {
		key.Traits = 1 | uint64(uint8(c.Traits.Priority))<<8
	}
	if c.Traits.Evictable {
		key.Traits |= 2
	}
	return key
}

// joinTwin gives c a handle on a resource that is the same, if there is one.
func (e *Engine) joinTwin(c *Creation) bool {
	if !c.mayHaveTwin() {
		return false
	}
	key := c.twinKey()
	id, found := e.registry.Shareable(&key)
	if found {
		c.handle = e.registry.Share(id, c.Label, &c.At)
	}
	return found
}
