package main

// #include "private.h"
import "C"

import (
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// program resolves the stacks of the program that has linked the library.
type program struct {
	mu      sync.Mutex
	process *symbols.Process
}

func init() { stack.Foreign = &program{process: new(symbols.Files).NewProcess()} }

// Notice learns where the modules lie, so that a stack can still be resolved once its module is unloaded.
func (p *program) Notice() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var list *C.rm_module
	count := C.rm_modules(&list)
	for _, m := range unsafe.Slice(list, count) {
		p.process.Map(filepath.ToSlash(C.GoString(m.path)), uint64(m.bias), uint64(m.start), uint64(m.end))
		C.free(unsafe.Pointer(m.path))
	}
	C.free(unsafe.Pointer(list))
}

func (p *program) Frames(tr *stack.Trace) (frames []report.Frame) {
	var returns []uint64
	for _, address := range tr {
		returns = append(returns, uint64(address))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, call := range p.process.Resolve(returns) {
		frames = append(frames, call.Frame)
	}
	return frames
}
