// Package plain tells the types that may live in memory which the garbage
// collector does not scan.
package plain

import (
	"fmt"
	"reflect"
	"sync"
)

// verdicts spares structs a walk over their fields, which allocates.
var verdicts sync.Map // reflect.Type to bool

// Check returns an error unless t is a number, or an array or struct of numbers.
func Check(t reflect.Type) error {
	if !is(t) {
		return fmt.Errorf("%v holds a pointer, string, slice, map or interface", t)
	}
	return nil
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
