package main

// #include "private.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/resmgr/resmgr/internal/memory"
)

// The types that most exports take.
type (
	result = C.resmgr_result
	handle = C.uint64_t
)

var invalid = memory.Invalid

// cName returns the name that a type has in resmgr.h.
func cName[T any]() string {
	_, name, _ := strings.Cut(reflect.TypeFor[T]().Name(), "resmgr_")
	return "resmgr_" + name
}

// sized returns the bytes of a struct that starts with its size.
func sized[T any](p *T) ([]byte, error) {
	const most = 4096
	if p == nil {
		return nil, invalid(cName[T](), "the pointer is NULL")
	}
	size := *(*C.size_t)(unsafe.Pointer(p))
	if size < C.sizeof_size_t || size > most || size%4 != 0 {
		return nil, invalid(cName[T](), "its struct_size is %d; zero the struct, and set that to its sizeof", size)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(p)), size), nil
}

func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// take copies the program's struct, which may be of an older or a newer release.
func take[T any](p *T) (value T, err error) {
	given, err := sized(p)
	if err != nil {
		return value, err
	}
	known := copy(bytesOf(&value), given)
	if i := slices.IndexFunc(given[known:], func(b byte) bool { return b != 0 }); i >= 0 {
		return value, fmt.Errorf("%s sets a field at byte %d, and this release of resmgr knows only %d bytes: %w", cName[T](), known+i, known, errors.ErrUnsupported)
	}
	return value, nil
}

// optional is take for a struct that may be NULL.
func optional[T any](p *T) (value T, err error) {
	if p == nil {
		return value, nil
	}
	return take(p)
}

// fill sets the program's struct to what get returns, or to zeros. It calls get only if the result has somewhere to go.
func fill[T any](p *T, get func() (T, error)) error {
	to, err := sized(p)
	if err != nil {
		return err
	}
	clear(to[C.sizeof_size_t:])
	value, err := get()
	if err == nil {
		copy(to[C.sizeof_size_t:], bytesOf(&value)[C.sizeof_size_t:])
	}
	return err
}

// give is fill for a plain value.
func give[T any](p *T, get func() (T, error)) error {
	if p == nil {
		return invalid("output", "the pointer is NULL")
	}
	clear(bytesOf(p))
	value, err := get()
	if err == nil {
		copy(bytesOf(p), bytesOf(&value))
	}
	return err
}

// on is the body of an export that acts on an object.
func on[O any](at *C.resmgr_stack, id handle, act func(*O) error) result {
	return guard(at, func() error {
		o, err := lookup[O](uint64(id))
		if err != nil {
			return err
		}
		return act(o)
	})
}

func from[O, T any](id handle, get func(*O) (T, error)) (value T, err error) {
	o, err := lookup[O](uint64(id))
	if err != nil {
		return value, err
	}
	return get(o)
}

// giving is on for an export with a plain output.
func giving[O, T any](at *C.resmgr_stack, id handle, out *T, get func(*O) (T, error)) result {
	return guard(at, func() error { return give(out, func() (T, error) { return from(id, get) }) })
}

// givingTwo is on for an export with two.
func givingTwo[O, A, B any](at *C.resmgr_stack, id handle, first *A, second *B, get func(*O) (A, B, error)) result {
	return guard(at, func() error {
		return give(first, func() (a A, err error) {
			err = give(second, func() (B, error) {
				return from(id, func(o *O) (b B, err error) {
					a, b, err = get(o)
					return b, err
				})
			})
			return a, err
		})
	})
}

// filling is on for an export that fills a struct.
func filling[O, T any](at *C.resmgr_stack, id handle, out *T, get func(*O) (T, error)) result {
	return guard(at, func() error { return fill(out, func() (T, error) { return from(id, get) }) })
}

// list returns the program's array, which is not copied. It is nil for NULL.
func list[T any](what string, p *T, count C.size_t) ([]T, error) {
	const most = min(1<<46, math.MaxInt)
	switch {
	case p == nil && count > 0:
		return nil, invalid(what, "the pointer is NULL, but its length is %d", count)
	case count > most/C.size_t(unsafe.Sizeof(*p)):
		return nil, invalid(what, "a length of %d is more than any memory holds", count)
	}
	return unsafe.Slice(p, count), nil
}

// withBytes calls use with the program's bytes.
func withBytes(p unsafe.Pointer, size C.size_t, use func([]byte) error) error {
	data, err := list("data", (*byte)(p), size)
	if err != nil {
		return err
	}
	return use(data)
}

func pointer(data []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }

func cBytes(data []byte) *C.uint8_t { return (*C.uint8_t)(pointer(data)) }

// text returns a string for C to read during one call.
func text(s string) *C.char { return (*C.char)(pointer(append([]byte(s), 0))) }

// textSink returns nil for no callback, which has each user fall back on its default.
func textSink(f C.resmgr_text_fn, user unsafe.Pointer) func(string) {
	if f == nil {
		return nil
	}
	return func(s string) { C.rm_text(f, user, text(s)) }
}

// checkFlags refuses the bits that mean nothing here.
func checkFlags[F C.uint32_t | C.uint64_t](what string, flags, known F) error {
	if flags&^known != 0 {
		return invalid(what, "the bits %#x are unknown, or are not for this call", flags&^known)
	}
	return nil
}

func checkPriority(priority C.int32_t) error {
	if priority < math.MinInt8 || priority > math.MaxInt8 {
		return invalid("priority", "%d is not between -128 and 127", priority)
	}
	return nil
}

// small narrows an enum such that a number that is too large stays invalid.
func small[E ~uint8](n C.uint32_t) E { return E(min(n, math.MaxUint8)) }

func flag[F C.uint16_t | C.uint32_t | C.uint64_t](set bool, bits F) F {
	if set {
		return bits
	}
	return 0
}
