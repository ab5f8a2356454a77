//go:build cgo

package gl

import (
	"strings"
	"unsafe"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr/internal/driver"
)

// maxLabel is the longest name that every context takes, in bytes.
const maxLabel = 255

// Label implements driver.Driver. A buffer is only a range of a block, and so has no name of its own.
func (d *Driver) Label(o driver.Object, name string) {
	if !o.Texture || d.usable() != nil {
		return
	}
	// Some drivers take a length of zero to mean a string that ends with NUL.
	var text *byte
	if name = strings.ToValidUTF8(name[:min(len(name), maxLabel)], ""); name != "" {
		text = unsafe.StringData(name)
	}
	gl.ObjectLabel(gl.TEXTURE, uint32(o.Handle), int32(len(name)), text)
}
