package apirecord

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
)

// Symbols returns the promises of a package, each line after the label. The error
// lists those that name a type which a user cannot.
func Symbols(label string, pkg *types.Package) ([]string, error) {
	d := describer{label: label, pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		obj := pkg.Scope().Lookup(name)
		if !obj.Exported() {
			continue
		}
		switch obj := obj.(type) {
		case *types.Const:
			d.add("%s: const %s = %s", name, d.text(obj.Type()), obj.Val().ExactString())
		case *types.Var:
			d.add("%s: var %s", name, d.text(obj.Type()))
		case *types.Func:
			d.add("%s: func%s%s", name, d.typeParams(obj.Signature().TypeParams()), d.signature(obj.Signature()))
		case *types.TypeName:
			d.typeName(obj)
		}
	}
	return d.lines, d.err
}

type describer struct {
	label  string
	pkg    *types.Package
	lines  []string
	hidden []string // types in the line being made that a user cannot name
	err    error
}

func (d *describer) add(format string, args ...any) {
	line := d.label + "." + fmt.Sprintf(format, args...)
	for _, name := range d.hidden {
		d.err = errors.Join(d.err, fmt.Errorf("%s: a user cannot name %s", line, name))
	}
	d.lines, d.hidden = append(d.lines, line), nil
}

func (d *describer) typeName(obj *types.TypeName) {
	name := obj.Name()
	if alias, ok := obj.Type().(*types.Alias); ok {
		d.add("%s: type%s = %s", name, d.typeParams(alias.TypeParams()), d.text(alias.Rhs()))
		return
	}
	named := obj.Type().(*types.Named)
	params := d.typeParams(named.TypeParams())
	switch under := named.Underlying().(type) {
	case *types.Struct:
		d.add("%s: type%s struct", name, params)
		d.fields(named)
		if types.Comparable(named) {
			d.add("%s: comparable", name)
		}
	case *types.Interface:
		// Users' own types may implement one that is not sealed, so all its methods
		// stand in one line, which another method makes untrue.
		if slices.ContainsFunc(slices.Collect(under.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			d.add("%s: type%s sealed interface", name, params)
		} else {
			d.add("%s: type%s %s", name, params, d.text(under))
		}
	default:
		d.add("%s: type%s %s", name, params, d.text(under))
	}
	d.methods(named)
}

// fields adds all that a selector reaches, through embedded types too.
func (d *describer) fields(named *types.Named) {
	seen := map[*types.Struct]bool{}
	var walk func(s *types.Struct, how string)
	walk = func(s *types.Struct, how string) {
		seen[s] = true
		for i := range s.NumFields() {
			f := s.Field(i)
			if reached, _, _ := types.LookupFieldOrMethod(named, true, nil, f.Name()); f.Exported() && reached == f {
				d.add("%s.%s: %s %s", named.Obj().Name(), f.Name(), how, d.fieldType(s, i))
			}
			t := f.Type()
			if p, ok := t.Underlying().(*types.Pointer); ok {
				t = p.Elem()
			}
			if inner, ok := t.Underlying().(*types.Struct); ok && f.Embedded() && !seen[inner] {
				walk(inner, "promoted field")
			}
		}
	}
	walk(named.Underlying().(*types.Struct), "field")
}

func (d *describer) fieldType(s *types.Struct, i int) string {
	text := d.text(s.Field(i).Type())
	if s.Field(i).Embedded() {
		text += ", embedded"
	}
	if tag := s.Tag(i); tag != "" {
		text += " `" + tag + "`"
	}
	return text
}

func (d *describer) methods(named *types.Named) {
	ofValue := types.NewMethodSet(named)
	all := types.NewMethodSet(types.NewPointer(named))
	if types.IsInterface(named) {
		all = ofValue
	}
	for m := range all.Methods() {
		if !m.Obj().Exported() {
			continue
		}
		kind := "method"
		if ofValue.Lookup(nil, m.Obj().Name()) == nil {
			kind = "pointer method"
		}
		d.add("%s.%s: %s%s", named.Obj().Name(), m.Obj().Name(), kind, d.signature(m.Type().(*types.Signature)))
	}
}
