//go:build vma

package main

var vmaSections = []section{
	{"speed", "nanoseconds to free one range and allocate another", speed},
	{"latency", "the 99.9th percentile of one free and allocate, in nanoseconds", latency},
	{"packing", "the smallest block that completes a trace, over its peak live bytes", packing},
	{"buffers", "nanoseconds to release one buffer or image and create another on Vulkan, with 10,000 live.\n" +
		"VMA makes a VkBuffer for each buffer; resmgr does only with SeparateBuffers, and by default makes no driver call for one", buffers},
	{"dropin", "nanoseconds for vmaDestroyBuffer and vmaCreateBuffer from C++, through resmgr_vma.cpp and with VMA", dropIn},
}
