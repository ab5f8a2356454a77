// Package draco lets package loader decode KHR_draco_mesh_compression, through
// Google's libdraco. Import it for its effect, and build with -tags draco:
//
//	import _ "github.com/resmgr/resmgr/loader/draco"
//
// That takes Linux, cgo, a C++ compiler and the library's headers (on Debian,
// g++ and libdraco-dev). Without the tag the package is empty, so a program that
// imports it still builds everywhere.
//
// libdraco allocates by the counts that a stream declares, and a damaged stream
// can crash it. So it runs in worker processes, whose memory and time are limited
// by what the scene's accessors declare. A worker is the program's own executable,
// which turns to decoding before any Go code has run. It ends after a second
// without work, or with the program.
package draco

import _ "github.com/resmgr/resmgr/loader/internal/libdraco" // it registers itself
