package symbols

import (
	"debug/pe"
	"encoding/binary"
	"slices"

	"github.com/resmgr/resmgr/report"
)

// peFile is a program or a DLL. Its tables give addresses as they would be if it were loaded at base.
type peFile struct {
	*pe.File
	path string
	base uint64
}

// readPE reports whether path is a 64-bit PE file. It takes all that it needs at once, since an open file could not be rebuilt.
func (o *object) readPE(path string) bool {
	opened := guarded(func() *pe.File {
		opened, _ := pe.Open(path)
		return opened
	})
	if opened == nil {
		return false
	}
	defer opened.Close()
	header, ok := opened.OptionalHeader.(*pe.OptionalHeader64)
	if !ok {
		return false
	}
	file := &peFile{opened, path, header.ImageBase}
	info := guarded(func() *debugInfo { return readDebugInfo(file, func(string) *elfFile { return nil }) })
	o.cache, o.base = map[uint64][]report.Frame{}, file.base
	o.dwarf = func() *debugInfo { return info }
	o.other = (&pdb{path: path, base: file.base}).frames
	o.symbols = lazy(file.functions)
	return true
}

func (f *peFile) byteOrder() binary.ByteOrder { return binary.LittleEndian }

func (f *peFile) location() string { return f.path }

// section leaves out the padding that the content has in the file.
func (f *peFile) section(name string) []byte {
	s := f.Section(name)
	if s == nil {
		return nil
	}
	data, _ := s.Data()
	return data[:min(len(data), int(s.VirtualSize))]
}

func (f *peFile) isCode(addr uint64) bool {
	return slices.ContainsFunc(f.Sections, func(s *pe.Section) bool {
		return s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0 && addr-f.base-uint64(s.VirtualAddress) < uint64(s.VirtualSize)
	})
}

// functions reads the symbols that MinGW leaves. They have no sizes, so each reaches to its section's end, and the nearest counts.
func (f *peFile) functions() (funcs spans[string]) {
	const function = 0x20
	for _, symbol := range f.Symbols {
		if symbol.Type == function && symbol.SectionNumber > 0 {
			s := f.Sections[symbol.SectionNumber-1]
			start := f.base + uint64(s.VirtualAddress)
			funcs.add(start+uint64(symbol.Value), start+uint64(s.VirtualSize), symbol.Name)
		}
	}
	funcs.sort()
	return funcs
}
