// Package viewer is all of the example programs that does not depend on the
// graphics API.
//
// A program describes a [Frame] with resmgr's handles. A [Window] turns that into
// a [Pass] of native objects, by calling Use on each handle in every frame, and a
// [Renderer] records the Pass on OpenGL or Vulkan. [Main] is the glTF viewer.
package viewer
