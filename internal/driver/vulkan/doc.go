// Package vulkan is the driver for Vulkan 1.1 and later. It needs cgo.
//
// [Attach] drives a device that someone else made, and [Open] makes a headless
// one. A buffer's needs come from a table learnt at the start, and a
// texture's from a cache. A submit is first planned: each transfer goes into the
// earliest *phase* that follows all the transfers that it conflicts with, and
// one barrier stands between phases. So a batch has as many barriers as its
// longest chain of dependent transfers, however many resources it fills.
package vulkan
