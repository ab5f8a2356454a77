// Bench measures resmgr beside Vulkan Memory Allocator (VMA), on the same
// operations in the same run.
//
// It needs the build tag vma, a C++ compiler and VMA's header, which
// bench/run.sh sees to. Arguments name the sections to run; with none, all run.
// docs/benchmarks.md gives the method.
package main
