//go:build !cgo

package gl

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/driver"
)

var errNoCgo = fmt.Errorf("%w: this program was built without cgo; build it with CGO_ENABLED=1 and a C compiler", ErrNoDriver)

// Attach fails, as OpenGL cannot be reached without cgo.
func Attach(Options) (driver.Driver, error) { return nil, errNoCgo }

// Open fails as Attach does.
func Open(Options) (driver.Driver, error) { return nil, errNoCgo }
