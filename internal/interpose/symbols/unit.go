package symbols

import (
	"debug/dwarf"
	"path"
	"path/filepath"
)

// unit is a compile unit, with the indexes that have been needed so far.
type unit struct {
	root *dwarf.Entry

	hasLines bool
	lines    spans[position]
	files    []*dwarf.LineFile

	hasSplit bool
	split    *debugInfo

	funcs  spans[dwarf.Offset]
	scopes map[dwarf.Offset]*scope // around each function that has no mangled name; nil until funcs is read
}

type position struct {
	file *dwarf.LineFile
	line int
}

// scope is a namespace, a class or a function.
type scope struct {
	outer *scope
	name  string
	fn    dwarf.Offset // in place of the name, for a function
}

func (u *unit) path(file *dwarf.LineFile) string {
	if file == nil || file.Name == "" {
		return ""
	}
	name := file.Name
	if dir, _ := u.root.Val(dwarf.AttrCompDir).(string); isAbs(dir) && !isAbs(name) {
		name = filepath.Join(dir, name)
	}
	return filepath.ToSlash(filepath.Clean(name))
}

// isAbs allows for a program for Windows that was compiled on Linux.
func isAbs(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

// readLines indexes the whole table, since dwarf.LineReader.SeekPC takes its sequences to be in order.
func (d *debugInfo) readLines(u *unit) {
	if u.hasLines {
		return
	}
	u.hasLines = true
	offset, ok := u.root.Val(dwarf.AttrStmtList).(int64)
	if !ok || !guarded(func() bool { return countsFit(d.lines[offset:], d.file.byteOrder()) }) {
		return
	}
	r, err := d.data.LineReader(u.root)
	if err != nil || r == nil {
		return
	}
	var lines spans[position]
	row, previous, kept := dwarf.LineEntry{}, dwarf.LineEntry{EndSequence: true}, false
	for ; r.Next(&row) == nil; previous = row {
		if previous.EndSequence {
			kept = d.file.isCode(row.Address)
		} else if kept {
			lines.add(previous.Address, row.Address, position{previous.File, previous.Line})
		}
	}
	lines.sort()
	u.lines, u.files = lines, r.Files()
}

func (d *debugInfo) readFuncs(u *unit) {
	if u.scopes != nil {
		return
	}
	u.scopes = map[dwarf.Offset]*scope{}
	r := d.data.Reader()
	r.Seek(u.root.Offset)
	var funcs spans[dwarf.Offset]
	// open has the scope inside each entry whose children are being read.
	for open := []*scope{nil}; ; {
		e, err := r.Next()
		if err != nil || e == nil {
			break
		}
		around := open[len(open)-1]
		if e.Tag == dwarf.TagSubprogram {
			for _, code := range d.ranges(e) {
				funcs.add(code[0], code[1], e.Offset)
			}
			if around != nil && mangledName(e) == "" {
				u.scopes[e.Offset] = around
			}
		}
		if e.Tag == 0 {
			open = open[:len(open)-1]
		} else if e.Children {
			open = append(open, around.enter(e))
		}
		if len(open) <= 1 {
			break
		}
	}
	funcs.sort()
	u.funcs = funcs
}

// enter returns the scope of the children of e, which lies in s.
func (s *scope) enter(e *dwarf.Entry) *scope {
	name, _ := e.Val(dwarf.AttrName).(string)
	switch e.Tag {
	case dwarf.TagSubprogram:
		return &scope{fn: e.Offset}
	case dwarf.TagNamespace:
		if name == "" {
			name = "(anonymous namespace)"
		}
	case dwarf.TagClassType, dwarf.TagStructType, dwarf.TagUnionType:
		if name == "" {
			name = "{unnamed type}"
		}
	default:
		return s
	}
	return &scope{outer: s, name: name}
}
