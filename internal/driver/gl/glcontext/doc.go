// Package glcontext finds the OpenGL context that is current on a thread, and
// makes headless ones. It needs no system header, and opens EGL at run time.
// Without cgo it is empty.
package glcontext
