package nolibgl

/*
#cgo CFLAGS: -Wall -Wextra -Wno-unused-parameter

__attribute__((visibility("hidden"))) void *glXGetProcAddress(const char *name) { return 0; }
*/
import "C"
