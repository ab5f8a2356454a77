/* resmgr: a GPU memory manager for Vulkan and OpenGL. This header is C99, and C++ too. */
#ifndef RESMGR_H
#define RESMGR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t resmgr_result;
enum {
	RESMGR_OK = 0,
	RESMGR_ERROR_FAILED = -1,
	RESMGR_ERROR_INVALID = -2,
	RESMGR_ERROR_STALE_HANDLE = -3,
	RESMGR_ERROR_CLOSED = -4,
	RESMGR_ERROR_OVER_BUDGET = -5,
	RESMGR_ERROR_BACKLOG = -6,
	RESMGR_ERROR_OUT_OF_MEMORY = -7,
	RESMGR_ERROR_PENDING = -8,
	RESMGR_ERROR_UNSUPPORTED = -9,
	RESMGR_ERROR_LEAKED = -10,
	RESMGR_ERROR_DEVICE_LOST = -11,
	RESMGR_ERROR_TIMEOUT = -12,
	RESMGR_ERROR_NO_DRIVER = -13,
	RESMGR_ERROR_NO_CONTEXT = -14,
	RESMGR_ERROR_NOT_FOUND = -15,
	RESMGR_ERROR_SOURCE_CHANGED = -16,
	RESMGR_ERROR_CANCELLED = -17,
	RESMGR_ERROR_FORKED = -18,
	RESMGR_ERROR_INTERNAL = -19
};

const char *resmgr_last_error(void);

typedef struct resmgr_stack {
	uintptr_t returns[16];
} resmgr_stack;

#ifdef _MSC_VER
void *_ReturnAddress(void);
#pragma intrinsic(_ReturnAddress)
#define RESMGR_CALLER _ReturnAddress()
#else
#define RESMGR_CALLER __builtin_return_address(0)
#endif

void resmgr_capture_stack(resmgr_stack *stack, const void *caller);

#ifdef __cplusplus
}
#endif

#endif
