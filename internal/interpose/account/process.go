package account

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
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
	alive    []*Object
	made     uint64
	vram     uint64             // its part of what is charged
	refusal  report.Finding     // the last of Admit
	promises map[uint32]promise // by thread
}

// site is a stack that has made objects.
type site struct {
	id     stack.ID
	calls  []symbols.Call
	frames []report.Frame
}

type promise struct {
	account *ledger.Account
	bytes   uint64
}

// NewProcess adds one that has begun to use an API. The names of a second one's objects say whose they are:
// by its place in the run, which unlike its PID is the same next time.
func (b *Books) NewProcess(name string, resolve func(returns []uint64) []symbols.Call, excuses *symbols.Suppressions) *Process {
	p := &Process{Books: b, resolve: resolve, excuses: excuses, sites: map[string]*site{}, promises: map[uint32]promise{}}
	if b.run.Processes++; b.run.Processes > 1 {
		p.prefix = fmt.Sprintf("%s[%d]/", name, b.run.Processes)
	}
	return p
}

// VRAM returns what this process holds of it.
func (p *Process) VRAM() uint64 { return p.vram }

// ForgetStacks says that an address may no longer mean what it did.
func (p *Process) ForgetStacks() { clear(p.sites) }

func (p *Process) site(returns []uint64) *site {
	key := unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(returns))), 8*len(returns))
	s := p.sites[key]
	if s == nil {
		s = p.intern(p.resolve(returns))
		p.sites[string([]byte(key))] = s
	}
	return s
}

// intern keeps a stack once, however many processes have it and however often they load a library.
func (b *Books) intern(calls []symbols.Call) *site {
	key := fmt.Sprint(calls)
	if b.stacks[key] == nil {
		s := &site{calls: calls, frames: frames(calls)}
		s.id, b.stacks[key] = b.registry.AddStack(s.frames), s
		b.sitesByID[s.id] = s
		for _, c := range calls {
			if m := (report.Module{Path: c.Module, BuildID: c.BuildID}); m.BuildID != "" && !slices.Contains(b.run.Modules, m) {
				b.run.Modules = append(b.run.Modules, m)
			}
		}
	}
	return b.stacks[key]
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
	if room, bound := p.room(a, bytes); bytes > room {
		p.run.Refused++
		p.refusal = report.Finding{Kind: report.Refused, Count: 1, Bytes: bytes, Detail: fmt.Sprintf("%s had %s left", bound, bytesize.Format(room))}
		return false
	}
	a.Promise(bytes)
	p.promises[thread] = promise{a, bytes}
	return true
}

// Refused says which call Admit has just said no to. A stack's finding describes its largest.
func (p *Process) Refused(function string, returns []uint64) {
	at, f := p.site(returns), p.refusal
	f.Names, f.Stack, p.changed = []string{function}, at.frames, true
	i, known := p.refusedAt[at]
	if !known {
		p.refusedAt[at], p.refusals = len(p.refusals), append(p.refusals, f)
		return
	}
	if f.Count += p.refusals[i].Count; f.Bytes > p.refusals[i].Bytes {
		p.refusals[i] = f
	}
	p.refusals[i].Count = f.Count
}

// Settle gives back what was kept for a thread, whose call has been made.
func (p *Process) Settle(thread uint32) {
	if kept, ok := p.promises[thread]; ok {
		kept.account.Withdraw(kept.bytes)
		delete(p.promises, thread)
	}
}

// End says that the process has gone, with all that it held.
func (p *Process) End() {
	for thread := range p.promises {
		p.Settle(thread)
	}
	p.abandon(&p.left, slices.Clone(p.alive))
}
