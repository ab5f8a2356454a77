package memory

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32  = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter")
	frequency = sync.OnceValue(func() int64 { return query(kernel32.NewProc("QueryPerformanceFrequency")) })
)

func query(function *windows.LazyProc) (value int64) {
	_, _, _ = syscall.SyscallN(function.Addr(), uintptr(unsafe.Pointer(&value))) // neither can fail
	return value
}

// frameClock is for differences alone. Go's own clock moves in steps of up to 16 ms on Windows, which is a whole frame.
func frameClock() time.Time {
	ticks, perSecond := query(counter), frequency()
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(time.Second)/perSecond)
}
