package resmgr

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Bytes returns the memory of a slice of numbers, or of arrays or structs of
// them, without copying: NewBuffer(desc, Bytes(vertices)). It works both ways,
// so reading into Bytes(s) fills s. It panics if T holds a pointer, which means
// nothing to a GPU.
func Bytes[T any](s []T) []byte {
	t := reflect.TypeFor[T]()
	if !plain(t) {
		panic(fmt.Sprintf("resmgr.Bytes: %v holds a pointer, string, slice, map or interface", t))
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*t.Size())
}

func plain(t reflect.Type) bool {
	switch k := t.Kind(); k {
	case reflect.Array:
		return plain(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !plain(t.Field(i).Type) {
				return false
			}
		}
		return true
	default:
		return k >= reflect.Bool && k <= reflect.Complex128
	}
}
