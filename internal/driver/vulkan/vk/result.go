package vk

// #include "api.h"
import "C"

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
)

// Result is a VkResult other than success. It wraps the driver error that it amounts to.
type Result int32

// Results that callers act on.
const (
	ErrIncompatibleDriver Result = C.VK_ERROR_INCOMPATIBLE_DRIVER
	ErrInitialization     Result = C.VK_ERROR_INITIALIZATION_FAILED
	ErrFormat             Result = C.VK_ERROR_FORMAT_NOT_SUPPORTED
)

var results = map[Result]struct {
	name string
	kind error
}{
	C.VK_ERROR_OUT_OF_HOST_MEMORY:      {"VK_ERROR_OUT_OF_HOST_MEMORY", driver.ErrOutOfMemory},
	C.VK_ERROR_OUT_OF_DEVICE_MEMORY:    {"VK_ERROR_OUT_OF_DEVICE_MEMORY", driver.ErrOutOfMemory},
	C.VK_ERROR_MEMORY_MAP_FAILED:       {"VK_ERROR_MEMORY_MAP_FAILED", driver.ErrOutOfMemory},
	C.VK_ERROR_TOO_MANY_OBJECTS:        {"VK_ERROR_TOO_MANY_OBJECTS", driver.ErrOutOfMemory},
	C.VK_ERROR_DEVICE_LOST:             {"VK_ERROR_DEVICE_LOST", driver.ErrDeviceLost},
	C.VK_ERROR_INITIALIZATION_FAILED:   {"VK_ERROR_INITIALIZATION_FAILED", nil},
	C.VK_ERROR_LAYER_NOT_PRESENT:       {"VK_ERROR_LAYER_NOT_PRESENT", nil},
	C.VK_ERROR_EXTENSION_NOT_PRESENT:   {"VK_ERROR_EXTENSION_NOT_PRESENT", nil},
	C.VK_ERROR_FEATURE_NOT_PRESENT:     {"VK_ERROR_FEATURE_NOT_PRESENT", nil},
	C.VK_ERROR_INCOMPATIBLE_DRIVER:     {"VK_ERROR_INCOMPATIBLE_DRIVER", nil},
	C.VK_ERROR_FORMAT_NOT_SUPPORTED:    {"VK_ERROR_FORMAT_NOT_SUPPORTED", nil},
	C.VK_ERROR_VALIDATION_FAILED_EXT:   {"VK_ERROR_VALIDATION_FAILED_EXT", nil},
	C.VK_ERROR_INVALID_EXTERNAL_HANDLE: {"the handle is not that of such memory, exported by this GPU and driver (VK_ERROR_INVALID_EXTERNAL_HANDLE)", nil},
	C.VK_ERROR_UNKNOWN:                 {"VK_ERROR_UNKNOWN", nil},
}

func (r Result) Error() string {
	switch known, ok := results[r]; {
	case !ok:
		return fmt.Sprintf("VkResult %d", int32(r))
	case known.kind != nil:
		return fmt.Sprintf("%v (%s)", known.kind, known.name)
	default:
		return known.name
	}
}

// Unwrap returns the driver error, if there is one.
func (r Result) Unwrap() error { return results[r].kind }

func check(r C.VkResult) error {
	if r == C.VK_SUCCESS {
		return nil
	}
	return Result(r)
}

// enumerate runs Vulkan's two-call idiom, again if the list grows in between.
func enumerate[T any](call func(*C.uint32_t, *T) C.VkResult) ([]T, error) {
	for {
		var n C.uint32_t
		if err := check(call(&n, nil)); err != nil || n == 0 {
			return nil, err
		}
		list := make([]T, n)
		if r := call(&n, &list[0]); r != C.VK_INCOMPLETE {
			return list[:n], check(r)
		}
	}
}
