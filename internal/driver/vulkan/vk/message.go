package vk

// #include <stdint.h>
import "C"

import "runtime/cgo"

//export resmgrVulkanMessage
func resmgrVulkanMessage(listener C.uintptr_t, text *C.char) {
	cgo.Handle(listener).Value().(func(string))(C.GoString(text))
}
