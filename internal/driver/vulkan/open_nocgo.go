//go:build !cgo

package vulkan

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
)

var errNoCgo = fmt.Errorf("%w: this program was built without cgo; build it with CGO_ENABLED=1 and a C compiler", ErrNoDriver)

// Open fails, as Vulkan cannot be reached without cgo.
func Open(Options) (driver.Driver, error) { return nil, errNoCgo }

// Attach fails as Open does.
func Attach(Handles) (driver.Driver, error) { return nil, errNoCgo }

// AttachMemory fails as Open does.
func AttachMemory(Handles, uintptr) (driver.Driver, error) { return nil, errNoCgo }

// GPUs fails as Open does.
func GPUs() ([]string, error) { return nil, errNoCgo }
