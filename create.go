package resmgr

import (
	"errors"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/engine/spill"
	"github.com/resmgr/resmgr/internal/engine/transfer"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/alloc"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/dedup"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/internal/record/stack"
)

// creation is a resource on its way into the tables. Until publish, it is the
// creating goroutine's alone, and undoing it leaves no trace.
type creation struct {
	label  registry.Label
	spec   driver.Spec
	traits traits
	pool   *device.Pool
	at     stack.Trace

	content  dedup.Content
	request  alloc.Request
	stream   *stream
	resident driver.Spec // of the object that it starts with
	unplaced bool        // it waits for evictions
	tailCost uint64      // and so does its tail, which takes this much
	category uint16
	charged  *ledger.Account // its category's, which holds charge for it
	charge   uint64
	backing
	payload transfer.Payload // the content, unless it was written in place
	parked  *spill.Copy      // or the content, while there is no RAM for a payload
	handle  registry.Handle
}

// suppliedSize returns how much content a resource is made from.
func suppliedSize(spec *driver.Spec) uint64 {
	if spec.Mips {
		return spec.Level(0).Size(spec.Format)
	}
	return spec.Size
}

var errNotCopyable = invalid("content", "a multisampled, stencil or Transient texture cannot be written or read; render to it, and resolve or sample it")

func (c *creation) checkContent(data []byte, src Source) error {
	switch want := suppliedSize(&c.spec); {
	case !c.spec.Copyable():
		return errNotCopyable
	case src != nil || uint64(len(data)) == want:
		return nil
	case c.spec.Shape == driver.Buffer:
		return invalid("data", "it is %d bytes long, but Size is %d", len(data), want)
	case c.spec.Mips:
		return invalid("pixels", "they are %d bytes long, but level 0, all that GenerateMips takes, is %d", len(data), want)
	default:
		return invalid("pixels", "they are %d bytes long, but %d levels of %d×%d×%d %v in %d layers or faces are %d",
			len(data), c.spec.Levels, c.spec.Width, c.spec.Height, c.spec.Depth, c.spec.Format, c.spec.Layers, want)
	}
}

// identify hashes the content, unless the GPU may change it unseen.
func (c *creation) identify(data []byte) {
	if !c.traits.gpuWrites(c.spec.Usage) {
		c.content = dedup.Of(data)
	}
}

// create makes the resource that c describes, and sets c.handle.
func (m *Manager) create(c *creation, data []byte, src Source) error {
	stack.Capture(&c.at)
	if data != nil || src != nil {
		if err := c.checkContent(data, src); err != nil {
			return err
		}
		if data != nil {
			c.identify(data)
		}
	}
	m.mu.Lock()
	m.core.Leave()
	defer m.endCreate(c)
	return m.core.NoteCreate(registry.KindOf(&c.spec), c.label.Name, m.build(c, data, src))
}

// endCreate undoes whatever was not published.
func (m *Manager) endCreate(c *creation) {
	m.giveUpMemory(c)
	if c.parked != nil {
		m.streams.store.Release(c.parked)
	}
	if s := c.stream; s != nil {
		if m.void(s); s.tail.place.Placed() {
			m.alloc.Cancel(&s.tail.place)
		}
	}
	m.core.ComeBack()
	m.mu.Unlock()
}

func (m *Manager) giveUpMemory(c *creation) {
	if c.payload.Bytes != nil {
		m.transfers.Discard(c.payload)
		c.payload = transfer.Payload{}
	}
	if c.place.Placed() {
		if c.object.Handle != 0 {
			m.alloc.Destroy(c.object)
			c.object = driver.Object{}
		}
		m.alloc.Cancel(&c.place)
	}
	c.refund()
}

func (c *creation) refund() {
	if c.charged != nil {
		c.charged.Used -= c.charge
		c.charged = nil
	}
}

func (m *Manager) build(c *creation, data []byte, src Source) (err error) {
	if m.core.Broken != nil {
		return m.core.Broken
	}
	if err = m.prepare(c); err != nil {
		return err
	}
	// What may be shared needs no place, so its Source is read first, unless it could never fit.
	readFirst := src != nil && (c.stream != nil || c.traits.immutable && m.alloc.CanEverHold(&c.request))
	if readFirst {
		if data, err = m.load(c, src); err != nil {
			return err
		}
	}
	if m.share(c) {
		return nil
	}
	m.widenFor(&c.request)
	if c.stream != nil {
		data, err = m.placeStream(c, data, src)
	} else {
		err = m.placeOrWait(c, c.request.Size)
	}
	if err != nil {
		return err
	}
	if src != nil && !readFirst {
		if data, err = m.load(c, src); err != nil {
			return err
		}
	}
	if c.place.Placed() && !m.info.RenderThreadOnly && !c.request.Tracked && m.alloc.Ready(&c.place) {
		c.request.NoSpill = m.ledger.VRAM.Evictable > 0 && m.ledger.VRAM.Action == budget.Evict
		if c.object, err = m.alloc.Create(&c.place, &c.request, &c.resident); err != nil {
			if c.unplaced = c.pool == nil && errors.Is(err, driver.ErrOutOfMemory) && m.lowerCeiling(); !c.unplaced {
				return err
			}
		}
	}
	if data != nil {
		if err = m.fill(c, data); err != nil {
			return err
		}
	}
	// While the lock was released the Manager may have closed, or another
	// goroutine may have made the same resource.
	if m.core.Broken != nil {
		return m.core.Broken
	}
	if !m.share(c) {
		m.publish(c, data != nil)
	}
	return nil
}

// prepare fills in c's request.
func (m *Manager) prepare(c *creation) (err error) {
	c.resident, c.category = c.spec, m.ledger.Category(c.label.Category)
	if c.request.Tracked {
		m.estimate(&c.request, &c.spec)
		return nil
	}
	if err := m.core.Admits(&c.spec); err != nil && !m.ledger.VRAM.Warns() {
		return err
	}
	if c.traits.evictable {
		c.stream = newStream(&c.spec, c.traits)
	}
	if c.pool != nil {
		if c.traits.movable {
			return invalid("Pool", "a Movable resource cannot be in a custom pool")
		}
		if c.request.Pool, err = (*memory.Pool)(c.pool).In(m.core); err != nil {
			return err
		}
	}
	if c.stream != nil {
		_, err = m.requestAt(&c.request, c.stream, 0, c.label.Name)
		return err
	}
	return m.request(&c.request, &c.spec, c.traits, c.label.Name)
}

// request asks the driver what a resource needs.
func (m *Manager) request(req *alloc.Request, spec *driver.Spec, t traits, name string) error {
	req.Name, req.Texture, req.Later = name, spec.Shape != driver.Buffer, true
	switch {
	case t.movable && spec.Copyable():
		req.Class = alloc.Movable
	case spec.Usage&driver.Transient != 0:
		req.Intent = alloc.Lazy
	case !req.Texture && !m.opts.AlwaysStage:
		req.Intent = alloc.Direct
	}
	if spec.Usage&driver.RenderTarget != 0 {
		req.Priority = 1 // the driver should page these out last
	}
	return m.alloc.Ask(&req.Needs, spec)
}

// shareable reports whether c may stand in for its like, and the reverse.
func (c *creation) shareable() bool { return c.traits.immutable && c.content.Known() && c.pool == nil }

func (c *creation) key() dedup.Key {
	key := dedup.Key{Content: c.content, Spec: c.spec}
	if c.traits.movable {
		key.Traits = 1 | uint64(uint8(c.traits.priority))<<8
	}
	if c.traits.evictable {
		key.Traits |= 2
	}
	return key
}

// share gives c a handle on a resource that is the same, if there is one.
func (m *Manager) share(c *creation) bool {
	if !c.shareable() {
		return false
	}
	key := c.key()
	id, ok := m.registry.Shareable(&key)
	if ok {
		c.handle = m.registry.Share(id, c.label, &c.at)
	}
	return ok
}
