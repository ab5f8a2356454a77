package resmgr

import (
	"reflect"
	"unsafe"

	"github.com/resmgr/resmgr/internal/base/plain"
)

// Bytes returns the memory of a slice of numbers, or of arrays or structs of
// them, without copying: NewBuffer(desc, Bytes(vertices)). It works both ways,
// so reading into Bytes(s) fills s. It panics if T holds a pointer, which means
// nothing to a GPU.
func Bytes[T any](s []T) []byte {
	t := reflect.TypeFor[T]()
	if err := plain.Check(t); err != nil {
		panic("resmgr.Bytes: " + err.Error())
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*t.Size())
}
