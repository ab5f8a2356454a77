// Package symbols resolves the return addresses that backtrace() took in
// another process, and matches the resulting stacks against suppressions.
//
// A module is a file as one process has loaded it. An object is that file on
// disk, which processes share. An address in an object is the address in the
// process less the module's bias: it is what the file's own tables, and
// addr2line, speak of.
//
// An address is looked up in the object's DWARF or that of its separate debug
// file, then in Go's line table, then among the ELF symbols. Each is read when
// it is first needed. On Windows it is DWARF, then a PDB, then the COFF symbols.
package symbols

import (
	"fmt"
	"slices"
	"sort"

	"github.com/resmgr/resmgr/report"
)

// Call is one call in a stack. Without debug information Line is 0 and File is
// the module's path, "+0x" and the address of the call in that file.
type Call struct {
	report.Frame
	Module string // the file's path; empty for an address in no module
	// BuildID is the module's, if it has one and Line is 0. It tells which debug file has the line.
	BuildID string

	through []Call // for a stack's first call, those in libraries that were passed over; suppressions still see them
}

// Process is the address space of one process.
type Process struct {
	files   *Files
	modules []*module // by address, and disjoint
}

type module struct {
	path             string
	bias, start, end uint64
	role             role
	object           *object // nil until an address needs it
}

// NewProcess returns a process with no modules.
func (f *Files) NewProcess() *Process { return &Process{files: f} }

// Map records that the file at path covers the addresses from start up to end,
// loaded with the bias that dl_iterate_phdr calls dlpi_addr. It replaces the
// modules that it overlaps. The file is opened when a stack first needs it.
func (p *Process) Map(path string, bias, start, end uint64) {
	if start >= end {
		return
	}
	first := p.firstPast(start)
	last := first
	for ; last < len(p.modules) && p.modules[last].start < end; last++ {
		if m := p.modules[last]; m.path == path && m.bias == bias && m.start == start && m.end == end {
			return
		}
	}
	p.modules = slices.Replace(p.modules, first, last, &module{path: path, bias: bias, start: start, end: end, role: roleOf(path)})
}

// firstPast returns the index of the first module that ends after addr.
func (p *Process) firstPast(addr uint64) int {
	return sort.Search(len(p.modules), func(i int) bool { return p.modules[i].end > addr })
}

// site is a return address, with its module if it has one.
type site struct {
	ret    uint64
	module *module
}

// Resolve turns return addresses into calls, innermost first, with inlined
// calls spelled out. The stack begins at the program's own code, past drivers,
// bindings and wrappers, unless it has none, and ends at main or a thread's
// function, or after 16 calls.
func (p *Process) Resolve(returns []uint64) []Call {
	return trim(p.sites(returns), p.appendCalls, p.files.Skip)
}

// Within reports whether any call of a stack, shown or not, is in one of these functions.
func (p *Process) Within(returns []uint64, functions ...string) bool {
	var calls []Call
	for _, s := range p.sites(returns) {
		calls = p.appendCalls(calls[:0], s)
		if slices.ContainsFunc(calls, func(c Call) bool { return slices.Contains(functions, c.Func) }) {
			return true
		}
	}
	return false
}

func (p *Process) sites(returns []uint64) []site {
	sites := make([]site, 0, len(returns))
	for _, ret := range returns {
		// A call that ends a function returns to an address outside it.
		s, call := site{ret: ret}, ret-1
		if i := p.firstPast(call); i < len(p.modules) && p.modules[i].start <= call {
			s.module = p.modules[i]
		}
		if ret != 0 && s.role() != interposer {
			sites = append(sites, s)
		}
	}
	return sites
}

// appendCalls appends at least one call for s.
func (p *Process) appendCalls(calls []Call, s site) []Call {
	m := s.module
	if m == nil {
		return append(calls, Call{Frame: report.Frame{File: fmt.Sprintf("%#x", s.ret)}})
	}
	if m.object == nil {
		m.object = p.files.open(m.path)
	}
	return m.object.appendCalls(calls, m.path, s.ret-1-m.bias)
}

// appendCalls appends at least one call for an address in o, which was loaded from path.
func (o *object) appendCalls(calls []Call, path string, addr uint64) []Call {
	for _, frame := range o.frames(addr) {
		c := Call{Frame: frame, Module: path}
		if frame.File == "" || frame.Line <= 0 {
			c.File, c.Line, c.BuildID = fmt.Sprintf("%s+%#x", path, addr), 0, o.buildID
		}
		calls = append(calls, c)
	}
	return calls
}
