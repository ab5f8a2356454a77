// Package compute is an application's own compute pass, on Vulkan and on OpenGL.
// It runs shaders.AccumulateGLSL over a buffer from resmgr, which the package's
// test reads back without a stall.
package compute
