//go:build !linux && !windows

// On other systems a stack is the caller's address alone.
#include "private.h"

__attribute__((noinline)) void resmgr_vma_capture_stack(resmgr_stack *stack, const void *caller) {
	if (stack) *stack = (resmgr_stack){{(uintptr_t)(caller ? caller : __builtin_return_address(0))}};
}

size_t rm_modules(rm_module **list) {
	*list = NULL;
	return 0;
}
