package interpose

import (
	"fmt"
	"strings"

	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/ebitenwatch"
	"github.com/resmgr/resmgr/internal/interpose/glwatch"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/internal/interpose/vkwatch"
)

// process takes the events of one ring. Its watcher's lock guards it.
type process struct {
	watcher *watcher
	ring    *stream.Ring
	pid     int
	name    string
	modules *symbols.Process
	ebiten  *ebitenwatch.Watcher
	standing

	// These are nil until its first call of an API.
	books  *account.Process
	vulkan *vkwatch.Watcher
	opengl *glwatch.Watcher
}

func (p *process) take(e *stream.Event) (allowed bool) {
	w := p.watcher
	if p.modules == nil {
		p.modules = w.files.NewProcess()
		p.ebiten = ebitenwatch.New(p.within, func(why string) {
			w.opt.Warn(fmt.Sprintf("from here on, the textures of process %d do not show the game's lines: %s", p.pid, why))
		})
	}
	switch e.Call {
	case ".process":
		p.name = e.Text
	case ".module":
		if p.modules.Map(e.Text, e.Word(0), e.Word(1), e.Word(2)); p.books != nil {
			p.books.ForgetStacks()
		}
	case ".ebiten":
		p.ebiten.Note(e)
	case ".budget":
		w.lease.budgetRead(p, e.Text, e.Word(0))
	case ".freed":
		delete(p.freeing, e.Thread)
	case "vkFreeMemory", "vkDestroySwapchainKHR", "vkDestroyDevice":
		before := p.vram()
		p.enter(e)
		p.freeing[e.Thread] = before - p.vram()
	default:
		p.ebiten.Attribute(e)
		if !p.enter(e) {
			p.books.Refused(e.Call, e.Stack)
			return false
		}
	}
	return true
}

func (p *process) enter(e *stream.Event) (allowed bool) {
	if w := p.watcher; p.books == nil {
		p.books = w.books.NewProcess(p.name, p.resolve, w.opt.Suppressions)
		p.vulkan, p.opengl = vkwatch.New(p.books), glwatch.New(p.books)
		w.lease.add(p)
	}
	p.books.At(e.Nanos)
	p.books.Settle(e.Thread)
	call, internal := strings.CutPrefix(e.Call, ".")
	if !internal && !e.Ask {
		p.books.Count(call)
	}
	if strings.HasPrefix(call, "vk") {
		return p.vulkan.Take(e)
	}
	return p.opengl.Take(e)
}

func (p *process) vram() uint64 {
	if p.books == nil {
		return 0
	}
	return p.books.VRAM()
}

func (p *process) resolve(returns []uint64) []symbols.Call {
	p.watcher.resolving.Store(true)
	defer p.watcher.resolving.Store(false)
	return p.modules.Resolve(returns)
}

func (p *process) within(returns []uint64, functions ...string) bool {
	p.watcher.resolving.Store(true)
	defer p.watcher.resolving.Store(false)
	return p.modules.Within(returns, functions...)
}

func (p *process) end() {
	if p.books != nil {
		p.vulkan.End()
		p.opengl.End()
		if p.ebiten.Drew() {
			p.books.NotChecked(ebitenwatch.Unchecked, 0)
		}
		p.books.End()
	}
	p.watcher.lease.remove(p)
}
