package vkrender

/*
// Integer handles pass to and from resmgr with no conversion through unsafe.
#cgo CFLAGS: -DVK_USE_64_BIT_PTR_DEFINES=0
#cgo !windows LDFLAGS: -lvulkan
#cgo windows LDFLAGS: -lvulkan-1
#include <vulkan/vulkan.h>
*/
import "C"

import (
	"fmt"

	"github.com/resmgr/resmgr/device"
)

// check turns a failure into an error. Positive results are kinds of success.
func check(doing string, r C.VkResult) error { return Check(doing, int32(r)) }

// Check is check for another package, whose VkResult cgo makes a type of its own.
func Check(doing string, r int32) error {
	var cause error
	switch r {
	case C.VK_ERROR_DEVICE_LOST:
		cause = device.ErrLost
	case C.VK_ERROR_OUT_OF_HOST_MEMORY, C.VK_ERROR_OUT_OF_DEVICE_MEMORY:
		cause = device.ErrOutOfMemory
	default:
		if r >= 0 {
			return nil
		}
		cause = fmt.Errorf("VkResult %d", r)
	}
	return fmt.Errorf("%s: %w", doing, cause)
}

// list runs Vulkan's two-call idiom.
func list[T any](doing string, call func(*C.uint32_t, *T) C.VkResult) ([]T, error) {
	var n C.uint32_t
	if err := check(doing, call(&n, nil)); err != nil || n == 0 {
		return nil, err
	}
	items := make([]T, n)
	err := check(doing, call(&n, &items[0]))
	return items[:n], err
}

func bool32(b bool) C.VkBool32 {
	if b {
		return C.VK_TRUE
	}
	return C.VK_FALSE
}
