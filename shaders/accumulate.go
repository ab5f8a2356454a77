package shaders

import _ "embed" // for the source and the module

//go:generate glslangValidator --quiet -V -g -S comp -o accumulate.comp.spv accumulate.glsl

// AccumulateGLSL is a compute shader for OpenGL 4.3. It adds i+1 to word i of the
// storage buffer at binding 0, for AccumulateGroup words in each work group.
//
//go:embed accumulate.glsl
var AccumulateGLSL string

// AccumulateSPIRV is AccumulateGLSL for Vulkan. Its entry point is "main".
//
//go:embed accumulate.comp.spv
var AccumulateSPIRV string

// AccumulateGroup is the size of that shader's work group.
const AccumulateGroup = 64
