package realdriver

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// countsVariable names the folder in which kernel/memory.c keeps each process's counts.
const countsVariable = "RESMGR_KERNEL_COUNTS"

// KernelBytes returns the GPU memory that this process has from the stand-in kernel now, and the most
// that it had since the last call. It includes what a driver takes unasked, such as command buffers
// and compression data, so compare it with a count taken once the device is open. No other
// goroutine may allocate during the call.
func KernelBytes(tb testing.TB) (now, peak uint64) {
	tb.Helper()
	folder := os.Getenv(countsVariable)
	if folder == "" {
		tb.Fatal("KernelBytes needs a test that runs on a chip, through Each or On")
	}
	file, err := os.OpenFile(filepath.Join(folder, fmt.Sprint("kernel-", os.Getpid())), os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, 0 // The first allocation makes the file.
	} else if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	var counts [16]byte
	if _, err := file.ReadAt(counts[:], 0); err != nil {
		tb.Fatal(err)
	}
	// The next peak starts from the present count.
	if _, err := file.WriteAt(counts[:8], 8); err != nil {
		tb.Fatal(err)
	}
	return binary.NativeEndian.Uint64(counts[:8]), binary.NativeEndian.Uint64(counts[8:])
}
