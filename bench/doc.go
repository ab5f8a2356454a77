// Bench measures resmgr beside Vulkan Memory Allocator (VMA), on the same
// operations in the same run, and package host beside malloc.
//
// All sections but host need the build tag vma, a C++ compiler and VMA's header,
// which bench/run.sh sees to. Arguments name the sections to run; with none, all run.
// docs/benchmarks.md gives the method.
package main
