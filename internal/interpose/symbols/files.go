package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"runtime/debug"
	"strings"
)

// Files holds the files that processes have in common. The zero value is ready
// for use. It and its processes belong to one goroutine.
type Files struct {
	// Skip matches the calls that stacks are to begin past, beside those of known wrappers. It may be nil.
	Skip *Patterns

	objects  map[string][]*object // by path: each file that has been there
	shared   map[string]*elfFile  // by path: those of -gsplit-dwarf
	mappings [][]byte
	debugDir string // empty for the system's
}

// Close releases the files. Calls already resolved stay valid.
func (f *Files) Close() {
	for _, versions := range f.objects {
		for _, o := range versions {
			*o = object{} // a module may still point to it
		}
	}
	for _, data := range f.mappings {
		unmapFile(data)
	}
	f.objects, f.shared, f.mappings = nil, nil, nil
}

// open returns an object that knows nothing if path cannot be read as ELF or, on Windows, as PE.
func (f *Files) open(path string) *object {
	info, err := os.Stat(path)
	if err != nil {
		return &object{}
	}
	for _, o := range f.objects[path] {
		if os.SameFile(o.info, info) && o.info.ModTime().Equal(info.ModTime()) && o.info.Size() == info.Size() {
			return o
		}
	}
	o := &object{info: info}
	if !o.readPE(path) {
		if file := f.openELF(path); file != nil {
			o.read(f, file, f.debugFile(path, file))
		}
	}
	if f.objects == nil {
		f.objects = map[string][]*object{}
	}
	f.objects[path] = append(f.objects[path], o)
	return o
}

// elfFile is an ELF file in memory, where only the pages that are read cost anything.
type elfFile struct {
	*elf.File
	path string
	data []byte
}

func (f *elfFile) byteOrder() binary.ByteOrder { return f.ByteOrder }

func (f *elfFile) location() string { return f.path }

// openELF returns nil for what is not an ELF file.
func (f *Files) openELF(path string) *elfFile {
	// Opening a pipe would block.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := mapFile(path)
	if err != nil {
		return nil
	}
	file := guarded(func() *elf.File {
		file, _ := elf.NewFile(bytes.NewReader(data))
		return file
	})
	if file == nil {
		unmapFile(data)
		return nil
	}
	f.mappings = append(f.mappings, data)
	return &elfFile{file, path, data}
}

// openShared is openELF for a file that each of a program's units may ask for.
func (f *Files) openShared(path string) *elfFile {
	if f.shared == nil {
		f.shared = map[string]*elfFile{}
	}
	if f.shared[path] == nil {
		f.shared[path] = f.openELF(path)
	}
	return f.shared[path]
}

// section returns a section's content, or nil if it is absent or damaged.
func (f *elfFile) section(name string) []byte {
	s := f.Section(name)
	if s == nil || s.Type == elf.SHT_NOBITS {
		return nil
	}
	if s.Flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(name, ".zdebug") {
		data, _ := s.Data()
		return data
	}
	if size := uint64(len(f.data)); s.Offset > size || s.FileSize > size-s.Offset {
		return nil
	}
	return f.data[s.Offset:][:s.FileSize:s.FileSize]
}

// bytesAt returns the rest of the section that is loaded at addr, or nil.
func (f *elfFile) bytesAt(addr uint64) []byte {
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOBITS && addr >= s.Addr && addr-s.Addr < s.Size {
			return f.section(s.Name)[addr-s.Addr:]
		}
	}
	return nil
}

// isCode reports whether addr lies in a section of instructions.
func (f *elfFile) isCode(addr uint64) bool {
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 && addr >= s.Addr && addr-s.Addr < s.Size {
			return true
		}
	}
	return false
}

// guarded returns read's result, or zero if it panics. Go's debug packages may
// panic on a damaged file, and a mapped file faults once it is cut short.
func guarded[T any](read func() T) T {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	return read()
}
