package apirecord

import (
	"fmt"
	"go/types"
	"iter"
	"slices"
	"strings"
)

// text spells a type without the names of parameters, which may change freely.
func (d *describer) text(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return d.named(t)
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index())
	case *types.Pointer:
		return "*" + d.text(t.Elem())
	case *types.Slice:
		return "[]" + d.text(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), d.text(t.Elem()))
	case *types.Map:
		return "map[" + d.text(t.Key()) + "]" + d.text(t.Elem())
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + d.text(t.Elem())
	case *types.Signature:
		return "func" + d.signature(t)
	case *types.Struct:
		var fields []string
		for i := range t.NumFields() {
			fields = append(fields, t.Field(i).Name()+" "+d.fieldType(t, i))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		parts := each(t.Methods(), func(m *types.Func) string { return m.Name() + d.signature(m.Signature()) })
		if !t.IsMethodSet() {
			parts = append(parts, each(t.EmbeddedTypes(), d.text)...)
		}
		if len(parts) == 0 {
			return "any"
		}
		return "interface{" + strings.Join(parts, "; ") + "}"
	default:
		return t.String()
	}
}

func (d *describer) named(t *types.Named) string {
	name, pkg := t.Obj().Name(), t.Obj().Pkg()
	if pkg != nil && pkg != d.pkg {
		name = strings.TrimPrefix(pkg.Path(), Module+"/") + "." + name
	}
	if pkg != nil && (!t.Obj().Exported() || Internal(pkg.Path())) {
		d.hidden = append(d.hidden, name)
	}
	if args := each(t.TypeArgs().Types(), d.text); args != nil {
		name += "[" + strings.Join(args, ", ") + "]"
	}
	return strings.Replace(name, Module+".", "resmgr.", 1)
}

func (d *describer) signature(s *types.Signature) string {
	variable := func(v *types.Var) string { return d.text(v.Type()) }
	params, results := each(s.Params().Variables(), variable), each(s.Results().Variables(), variable)
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func (d *describer) typeParams(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	params := each(list.TypeParams(), func(p *types.TypeParam) string { return d.text(p) + " " + d.text(p.Constraint()) })
	return "[" + strings.Join(params, ", ") + "]"
}

func each[T any](all iter.Seq[T], text func(T) string) (texts []string) {
	for v := range all {
		texts = append(texts, text(v))
	}
	return texts
}

// Module is the path of this module.
const Module = "github.com/resmgr/resmgr"

// Internal reports whether no other module can import a package.
func Internal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }
