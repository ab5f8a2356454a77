//go:build opengl

package main

// #include "private.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	_ "github.com/resmgr/resmgr/internal/driver/gl/nolibgl" // to start where there is no libGL
	"github.com/resmgr/resmgr/pixel"
)

func init() {
	errorCodes = append([]errorCode{{opengl.ErrNoContext, C.RESMGR_ERROR_NO_CONTEXT}, {opengl.ErrNoDriver, C.RESMGR_ERROR_NO_DRIVER}}, errorCodes...)
}

func openOpenGL(debug bool, onMessage func(string)) (*device.Device, error) {
	return opengl.Open(opengl.Options{Debug: debug, OnMessage: onMessage})
}

func attachOpenGL(gl *C.resmgr_opengl) (*device.Device, error) {
	o := opengl.Options{VRAM: uint64(gl.vram), OnMessage: textSink(gl.on_message, gl.user)}
	if gl.get_proc_address != nil {
		o.GetProcAddress = func(name string) unsafe.Pointer { return unsafe.Pointer(C.rm_proc_address(gl, text(name))) }
	}
	if gl.shared_context != nil {
		o.SharedContext = func(current bool) error {
			if !C.rm_shared_context(gl, C.bool(current)) {
				return errors.New("the callback shared_context failed")
			}
			return nil
		}
	}
	return opengl.Attach(o)
}

func formatOfOpenGL(internalFormat, format, typ uint32) (pixel.Format, error) {
	return opengl.Format(internalFormat, format, typ)
}
