package main

// #include "private.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/record/stack"
)

// guard runs the body of an export, and turns its error or its panic into a code and the thread's message.
// What the body makes is recorded with the stack at, which may be nil if it makes nothing.
func guard(at *C.resmgr_stack, body func() error) (code result) {
	returned := false
	defer func() {
		if !returned {
			code = fail(fmt.Errorf("%w: %v\n%s", errPanic, recover(), debug.Stack()))
		}
	}()
	var err error
	if at == nil {
		err = body()
	} else {
		stack.Given((*stack.Trace)(unsafe.Pointer(at)), func() { err = body() })
	}
	if err != nil {
		code = fail(err)
	}
	returned = true
	return code
}

var _ [unsafe.Sizeof(stack.Trace{})]byte = [C.sizeof_resmgr_stack]byte{}

var errPanic = errors.New("resmgr has a bug, or was given a pointer to nothing")

type errorCode struct {
	err  error
	code C.resmgr_result
}

// An error that matches several has the code of the first.
var errorCodes = []errorCode{
	{errPanic, C.RESMGR_ERROR_INTERNAL},
	{device.ErrLost, C.RESMGR_ERROR_DEVICE_LOST},
	{device.ErrTimeout, C.RESMGR_ERROR_TIMEOUT},
	{resmgr.ErrLeaked, C.RESMGR_ERROR_LEAKED},
	{device.ErrCorrupted, C.RESMGR_ERROR_CORRUPTED},
	{resmgr.ErrClosed, C.RESMGR_ERROR_CLOSED},
	{errEnded, C.RESMGR_ERROR_CLOSED},
	{resmgr.ErrStaleHandle, C.RESMGR_ERROR_STALE_HANDLE},
	{resmgr.ErrBacklog, C.RESMGR_ERROR_BACKLOG},
	{resmgr.ErrOverBudget, C.RESMGR_ERROR_OVER_BUDGET},
	{device.ErrOutOfMemory, C.RESMGR_ERROR_OUT_OF_MEMORY},
	{resmgr.ErrPending, C.RESMGR_ERROR_PENDING},
	{resmgr.ErrSourceChanged, C.RESMGR_ERROR_SOURCE_CHANGED},
	{vulkan.ErrNoDriver, C.RESMGR_ERROR_NO_DRIVER},
	{resmgr.ErrInvalid, C.RESMGR_ERROR_INVALID},
	{driver.ErrInUse, C.RESMGR_ERROR_INVALID},
	{driver.ErrClosed, C.RESMGR_ERROR_CLOSED},
	{errors.ErrUnsupported, C.RESMGR_ERROR_UNSUPPORTED},
	{fs.ErrNotExist, C.RESMGR_ERROR_NOT_FOUND},
	{context.Canceled, C.RESMGR_ERROR_CANCELLED},
}

func codeOf(err error) C.resmgr_result {
	if err == nil {
		return C.RESMGR_OK
	}
	for _, e := range errorCodes {
		if errors.Is(err, e.err) {
			return e.code
		}
	}
	return C.RESMGR_ERROR_FAILED
}

// fail keeps the message for the calling thread.
func fail(err error) C.resmgr_result {
	code, message := codeOf(err), err.Error()
	if code == C.RESMGR_ERROR_NO_CONTEXT { // the driver's own advice is about goroutines
		message = "the OpenGL context is not current on this thread; make it so, or call from the render thread"
	}
	C.rm_set_error((*C.char)(unsafe.Pointer(unsafe.StringData(message))), C.size_t(len(message)))
	return code
}

// missing is an error for something other than a file that does not exist.
type missing string

func (m missing) Error() string      { return string(m) }
func (missing) Is(target error) bool { return target == fs.ErrNotExist }

func notFound(format string, args ...any) error { return missing(fmt.Sprintf(format, args...)) }
