// Package glcontext finds the OpenGL context that is current on a thread, and
// makes headless ones. On Linux it needs no header of OpenGL, and opens EGL at run time; on
// Windows it uses WGL. Without cgo it is empty.
package glcontext
