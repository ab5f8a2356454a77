package account

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/internal/ledger"
	"github.com/resmgr/resmgr/internal/stack"
)

// Process is the part of the books that one process holds.
type Process struct {
	*Books
	// OverVulkan says that its OpenGL driver is built on Vulkan, so that memory is counted there, and frames at its swaps.
	OverVulkan bool

	prefix   string // of its objects' names
	resolve  func(returns []uint64) []symbols.Call
	excuses  *symbols.Suppressions
	sites    map[string]*site // by their return addresses
	alive    map[*Object]bool
	made     uint64
	promises map[uint32]promise // by thread
}

// site is a stack that has made objects.
type site struct {
	id    stack.ID
	calls []symbols.Call
}

type promise struct {
	account *ledger.Account
	bytes   uint64
}

// NewProcess adds one that has begun to use an API. The names of a second one's objects say whose they are.
func (b *Books) NewProcess(name string, pid int, resolve func(returns []uint64) []symbols.Call, excuses *symbols.Suppressions) *Process {
	p := &Process{Books: b, resolve: resolve, excuses: excuses, sites: map[string]*site{}, alive: map[*Object]bool{}, promises: map[uint32]promise{}}
	if b.run.Processes++; b.run.Processes > 1 {
		p.prefix = fmt.Sprintf("%s[%d]/", name, pid)
	}
	return p
}

// ForgetStacks says that an address may no longer mean what it did.
func (p *Process) ForgetStacks() { clear(p.sites) }

func (p *Process) site(returns []uint64) *site {
	key := unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(returns))), 8*len(returns))
	s := p.sites[key]
	if s == nil {
		s = &site{calls: p.resolve(returns)}
		s.id = p.registry.AddStack(frames(s.calls))
		p.sites[string([]byte(key))] = s
	}
	return s
}

func (b *Books) account(inVRAM bool) *ledger.Account {
	if inVRAM {
		return &b.ledger.VRAM
	}
	return &b.ledger.RAM
}

// Admit answers a thread that asks for so many more bytes, and counts a no. After a
// yes they are kept for it until Settle, so that two threads cannot be given the same room.
func (p *Process) Admit(thread uint32, bytes uint64, inVRAM bool) bool {
	p.Settle(thread)
	a := p.account(inVRAM)
	if bytes > a.Room() {
		p.run.Refused++
		return false
	}
	a.Promised += bytes
	p.promises[thread] = promise{a, bytes}
	return true
}

// Settle gives back what was kept for a thread, whose call has been made.
func (p *Process) Settle(thread uint32) {
	if kept, ok := p.promises[thread]; ok {
		kept.account.Promised -= kept.bytes
		delete(p.promises, thread)
	}
}

// End says that the process has gone, with all that it held.
func (p *Process) End() {
	for thread := range p.promises {
		p.Settle(thread)
	}
	p.abandon(&p.left, slices.Collect(maps.Keys(p.alive)))
}
