package vkrender

// #include <stdint.h>
import "C"

import "runtime/cgo"

//export vkrenderMessage
func vkrenderMessage(listener C.uintptr_t, text *C.char) {
	cgo.Handle(listener).Value().(func(string))(C.GoString(text))
}
