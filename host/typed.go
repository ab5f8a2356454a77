package host

import (
	"reflect"
	"unsafe"

	"github.com/resmgr/resmgr/internal/base/plain"
	"github.com/resmgr/resmgr/internal/memory"
)

// New returns a zero T in a's memory. A type that holds a pointer, string, slice,
// map or interface is ErrInvalid, since the garbage collector would not see it:
// keep those in a Pool or a Dense.
func New[T any](a Allocator) (*T, error) {
	s, err := Slice[T](a, 1)
	return unsafe.SliceData(s), err
}

// Slice is New for n values. An append moves them to the Go heap.
func Slice[T any](a Allocator, n int) ([]T, error) {
	if a == nil {
		return nil, errNoAllocator
	}
	t := reflect.TypeFor[T]()
	if err := plain.Check(t); err != nil {
		return nil, memory.Invalid("type", "%v, which the garbage collector would not see; keep it in a host.Pool or a host.Dense", err)
	}
	size, ok := product(n, int(t.Size()))
	if !ok {
		return nil, memory.Invalid("size", "%d × %v of %d bytes is not positive, or overflows", n, t, t.Size())
	}
	b, err := a.Alloc(size, t.Align())
	if err != nil {
		return nil, err
	}
	clear(b)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), n), nil
}

// Destroy frees what New returned.
func Destroy[T any](a Allocator, p *T) error {
	if a == nil {
		return errNoAllocator
	}
	if p == nil || unsafe.Sizeof(*p) == 0 {
		return a.Free(nil)
	}
	return a.Free(unsafe.Slice((*byte)(unsafe.Pointer(p)), 1))
}

// DestroySlice frees what Slice returned, whatever its length is now.
func DestroySlice[T any](a Allocator, s []T) error {
	if cap(s) == 0 {
		return Destroy[T](a, nil)
	}
	return Destroy(a, unsafe.SliceData(s))
}
