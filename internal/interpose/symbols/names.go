package symbols

import (
	"debug/dwarf"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxLinks bounds the references followed for one name, which in a damaged file may form a ring.
const maxLinks = 32

// emptyArguments removes what is left of a Rust function's generic arguments.
var emptyArguments = strings.NewReplacer("::<>", "", "<>", "")

// symbolName returns a function's name with its namespace and class, and with
// neither parameters nor template arguments, which can fill a screen.
func symbolName(symbol string) string {
	name, err := demangle.ToString(symbol, demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams, demangle.NoABITags, demangle.MaxLength(10))
	if err == nil {
		return emptyArguments.Replace(name)
	}
	// The optimiser names the pieces and copies of a C function after it.
	for _, suffix := range []string{".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm."} {
		if before, after, ok := strings.Cut(symbol, suffix); ok && strings.Trim(after, ".0123456789") == "" {
			return symbolName(before)
		}
	}
	return symbol
}

func mangledName(e *dwarf.Entry) string {
	const attrMIPSLinkageName = 0x2007 // before DWARF 4
	if name, ok := e.Val(dwarf.AttrLinkageName).(string); ok {
		return name
	}
	name, _ := e.Val(attrMIPSLinkageName).(string)
	return name
}

// funcName names the function that e defines or inlines, or returns "".
func (d *debugInfo) funcName(e *dwarf.Entry) string {
	links := maxLinks
	return d.nameWithin(e, &links)
}

func (d *debugInfo) nameWithin(e *dwarf.Entry, links *int) string {
	// The way leads from an instance to the definition, and on to the declaration in its class.
	for ; e != nil && *links > 0; *links-- {
		if name := mangledName(e); name != "" {
			return symbolName(name)
		}
		next, ok := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			next, ok = e.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !ok {
			*links--
			return d.qualified(e, links)
		}
		e = d.entry(next)
	}
	return ""
}

// qualified names a function by the scopes around its declaration. GCC gives
// no mangled name for what is local to a file.
func (d *debugInfo) qualified(e *dwarf.Entry, links *int) string {
	name, _ := e.Val(dwarf.AttrName).(string)
	i := sort.Search(len(d.units), func(i int) bool { return d.units[i].root.Offset > e.Offset }) - 1
	if name == "" || i < 0 {
		return name
	}
	d.readFuncs(d.units[i])
	name = withoutArguments(name)
	for s := d.units[i].scopes[e.Offset]; s != nil; s = s.outer {
		outer := withoutArguments(s.name)
		if s.fn != 0 {
			outer = d.nameWithin(d.entry(s.fn), links)
		}
		if outer != "" {
			name = outer + "::" + name
		}
	}
	return name
}

// withoutArguments cuts a template's arguments from its unqualified name.
func withoutArguments(name string) string {
	if i := strings.IndexByte(name, '<'); i > 0 && !strings.HasPrefix(name, "operator<") {
		return strings.TrimSpace(name[:i])
	}
	return name
}

// entry returns nil if there is none at offset.
func (d *debugInfo) entry(offset dwarf.Offset) *dwarf.Entry {
	r := d.data.Reader()
	r.Seek(offset)
	e, _ := r.Next()
	return e
}
