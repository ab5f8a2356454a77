//go:build cgo

package gldriver

import (
	"strings"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
)

// Label implements driver.Driver. A buffer is only a range of a block, and so has no name of its own.
func (d *Driver) Label(o driver.Object, name string) {
	if !o.Texture || name == "" || d.usable() != nil {
		return
	}
	name = strings.ToValidUTF8(name[:min(len(name), maxLabel)], "")
	gl.ObjectLabel(gl.TEXTURE, uint32(o.Handle), int32(len(name)), unsafe.StringData(name))
}

// maxLabel is the longest name that every context takes.
const maxLabel = 255

// Budgets implements driver.Driver.
func (d *Driver) Budgets([]driver.HeapBudget) bool { return false }
