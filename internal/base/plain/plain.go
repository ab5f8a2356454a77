// Package plain tells the types that may live in memory which the garbage
// collector does not scan.
package plain

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// verdicts spares structs a walk over their fields, which allocates.
var verdicts sync.Map // reflect.Type to bool

// Check returns an error unless t is a number, or an array or struct of numbers.
func Check(t reflect.Type) error {
	if is(t) {
		return nil
	}
	where := ""
	if path, leaf := culprit(t); strings.Contains(path, ".") {
		where = fmt.Sprintf(" in its field %s (%v)", strings.TrimPrefix(path, "."), leaf)
	}
	return fmt.Errorf("%v holds a pointer, string, slice, map or interface%s", t, where)
}

// culprit returns the way to the first part of t that is not plain, and that part's type.
func culprit(t reflect.Type) (path string, leaf reflect.Type) {
	if t.Kind() == reflect.Array {
		path, leaf = culprit(t.Elem())
		return "[0]" + path, leaf
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if !is(f.Type) {
				path, leaf = culprit(f.Type)
				return "." + f.Name + path, leaf
			}
		}
	}
	return "", t
}

func is(t reflect.Type) bool {
	switch k := t.Kind(); k {
	case reflect.Array:
		return is(t.Elem())
	case reflect.Struct:
		if verdict, ok := verdicts.Load(t); ok {
			return verdict.(bool)
		}
		verdict := true
		for i := range t.NumField() {
			verdict = verdict && is(t.Field(i).Type)
		}
		verdicts.Store(t, verdict)
		return verdict
	default:
		return k >= reflect.Bool && k <= reflect.Complex128
	}
}
