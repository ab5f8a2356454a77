package symbols

import (
	"path/filepath"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/resmgr/resmgr/report"
)

// The system's library for Microsoft's debug information.
var (
	dbghelp       = windows.NewLazySystemDLL("dbghelp.dll")
	symGetOptions = dbghelp.NewProc("SymGetOptions")
	symSetOptions = dbghelp.NewProc("SymSetOptions")
	symInitialize = dbghelp.NewProc("SymInitializeW")
	symLoadModule = dbghelp.NewProc("SymLoadModuleExW")
	symFromAddr   = dbghelp.NewProc("SymFromAddrW")
	symGetLine    = dbghelp.NewProc("SymGetLineFromAddrW64")
	symCleanup    = dbghelp.NewProc("SymCleanup")

	dbghelpMu sync.Mutex // it serves one thread at a time
)

// symbolInfo is SYMBOL_INFOW, with room for its name.
type symbolInfo struct {
	size    uint32
	_       [19]uint32
	maxName uint32
	name    [1024]uint16
}

// lineInfo is IMAGEHLP_LINEW64.
type lineInfo struct {
	size uint32
	_    uintptr
	line uint32
	file *uint16
	_    uint64
}

// pdb is the debug information that a file names, or that lies beside it.
type pdb struct {
	path string // of the program or DLL
	base uint64
	idle *time.Timer // while it is open
}

// session is any value but a process's handle, which keeps it apart from the program's own use of the library.
func (p *pdb) session() uintptr { return uintptr(unsafe.Pointer(p)) }

// open keeps the PDB open for one report's lookups and no longer, so that the linker can replace it while the program runs.
func (p *pdb) open() {
	const (
		loadLines = 0x10
		linger    = time.Second
	)
	if p.idle != nil {
		p.idle.Reset(linger)
		return
	}
	options, _, _ := symGetOptions.Call()
	_, _, _ = symSetOptions.Call(options | loadLines)
	// If either of these fails, so do the lookups.
	path := filepath.FromSlash(p.path)
	_, _, _ = symInitialize.Call(p.session(), uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(filepath.Dir(path)))), 0)
	_, _, _ = symLoadModule.Call(p.session(), 0, uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(path))), 0, uintptr(p.base), 0, 0, 0)
	p.idle = time.AfterFunc(linger, p.close)
}

func (p *pdb) close() {
	dbghelpMu.Lock()
	defer dbghelpMu.Unlock()
	_, _, _ = symCleanup.Call(p.session())
	p.idle = nil
}

// frames returns the call at addr, or nil.
func (p *pdb) frames(addr uint64) []report.Frame {
	dbghelpMu.Lock()
	defer dbghelpMu.Unlock()
	p.open()
	var past uint64
	line := lineInfo{size: uint32(unsafe.Sizeof(lineInfo{}))}
	// With no line there is no PDB, and the name would be that of the nearest export.
	if ok, _, _ := symGetLine.Call(p.session(), uintptr(addr), uintptr(unsafe.Pointer(&past)), uintptr(unsafe.Pointer(&line))); uint32(ok) == 0 {
		return nil
	}
	frame := report.Frame{File: filepath.ToSlash(windows.UTF16PtrToString(line.file)), Line: int(line.line)}
	const sizeInC = 88
	symbol := symbolInfo{size: sizeInC, maxName: uint32(len(symbolInfo{}.name))}
	if ok, _, _ := symFromAddr.Call(p.session(), uintptr(addr), uintptr(unsafe.Pointer(&past)), uintptr(unsafe.Pointer(&symbol))); uint32(ok) != 0 {
		frame.Func = windows.UTF16ToString(symbol.name[:])
	}
	return []report.Frame{frame}
}
