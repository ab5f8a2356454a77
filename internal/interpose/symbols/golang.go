package symbols

import (
	"debug/elf"
	"debug/gosym"

	"github.com/resmgr/resmgr/report"
)

// readGoTable returns the line table that Go's runtime needs, and strip therefore leaves; or nil.
func readGoTable(file *elfFile) *gosym.Table {
	for _, name := range []string{".gopclntab", ".data.rel.ro.gopclntab"} {
		if data := file.section(name); data != nil {
			if text := goText(file, name); text != 0 {
				table, _ := gosym.NewTable(nil, gosym.NewLineTable(data, text))
				return table
			}
		}
	}
	return nil
}

// goText returns the address that the table counts from, or 0. With cgo it is
// not the start of .text, where the system's linker puts C code first.
func goText(file *elfFile, table string) uint64 {
	const (
		inModule = 22 // runtime.moduledata.text, from Go 1.26
		inHeader = 3  // runtime.pcHeader.textStart, from Go 1.18 until then
	)
	if file.Section(".go.module") != nil {
		return file.pointer(".go.module", inModule)
	}
	return file.pointer(table, inHeader)
}

// pointer returns the nth word of a section of a 64-bit file if it points to code, or else 0.
func (f *elfFile) pointer(section string, n uint64) uint64 {
	data := f.section(section)
	if f.Class != elf.ELFCLASS64 || uint64(len(data)) < 8*n+8 {
		return 0
	}
	word := f.ByteOrder.Uint64(data[8*n:])
	// In a position-independent file the value may be in a relocation alone: a place, a type and an addend.
	place := f.Section(section).Addr + 8*n
	for entries := f.section(".rela.dyn"); word == 0 && len(entries) >= 24; entries = entries[24:] {
		if f.ByteOrder.Uint64(entries) == place {
			word = f.ByteOrder.Uint64(entries[16:])
		}
	}
	if !f.isCode(word) {
		return 0
	}
	return word
}

func goFrame(table *gosym.Table, addr uint64) report.Frame {
	if table == nil {
		return report.Frame{}
	}
	file, line, fn := table.PCToLine(addr)
	if fn == nil {
		return report.Frame{}
	}
	return report.Frame{Func: fn.Name, File: file, Line: line}
}
