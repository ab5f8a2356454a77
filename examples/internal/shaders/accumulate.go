package shaders

// AccumulateGLSL is a compute shader for OpenGL 4.3. It adds i+1 to word i of the
// storage buffer at binding 0, for AccumulateGroup words in each work group.
var AccumulateGLSL = file("accumulate.glsl")

// AccumulateSPIRV is AccumulateGLSL for Vulkan. Its entry point is "main".
var AccumulateSPIRV = file("accumulate.comp.spv")

// AccumulateGroup is the size of that shader's work group.
const AccumulateGroup = 64
