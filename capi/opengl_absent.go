//go:build !opengl

package main

// #include "private.h"
import "C"

import (
	"errors"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/pixel"
)

var errNoOpenGL = errors.New("this build of libresmgr has no OpenGL; `make install` builds one that has, where OpenGL's headers are installed")

func init() { errorCodes = append(errorCodes, errorCode{errNoOpenGL, C.RESMGR_ERROR_NO_DRIVER}) }

func openOpenGL(bool, func(string)) (*device.Device, error) { return nil, errNoOpenGL }

func attachOpenGL(*C.resmgr_opengl) (*device.Device, error) { return nil, errNoOpenGL }

func formatOfOpenGL(_, _, _ uint32) (pixel.Format, error) { return 0, errNoOpenGL }
