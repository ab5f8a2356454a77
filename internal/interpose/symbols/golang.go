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
			if text := goText(file, name); file.isCode(text) {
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

// pointer returns the nth word of a section of a 64-bit file, or 0.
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
	return word
}

// goFrames returns the calls at addr, innermost first, or nil. Either table may be nil.
func goFrames(table *gosym.Table, inlines *goInlines, addr uint64) (frames []report.Frame) {
	for table != nil && len(frames) < maxLinks {
		file, line, fn := table.PCToLine(addr)
		if fn == nil {
			break
		}
		frames = append(frames, report.Frame{Func: fn.Name, File: file, Line: line})
		if inlines == nil {
			break
		}
		name, call, inlined := inlines.inlinedAt(addr)
		if !inlined {
			break
		}
		frames[len(frames)-1].Func, addr = name, call
	}
	return frames
}
