// Package shaders embeds resmgr.glsl, for programs' shaders, and the shaders of the examples.
package shaders

import (
	"embed"
	"io/fs"
)

// With -g a module carries its source, by which a test knows a stale one.
//go:generate glslangValidator --quiet -V -g -S vert -DVERTEX -o scene.vert.spv scene.glsl
//go:generate glslangValidator --quiet -V -g -S frag -o scene.frag.spv scene.glsl
//go:generate glslangValidator --quiet -V -g -S comp -o accumulate.comp.spv accumulate.glsl
//go:generate glslangValidator --quiet -V -g -S vert -DVERTEX -o gbuffer.vert.spv gbuffer.glsl
//go:generate glslangValidator --quiet -V -g -S frag -o gbuffer.frag.spv gbuffer.glsl
//go:generate glslangValidator --quiet -V -g -S frag -o lighting.frag.spv lighting.glsl
//go:generate glslangValidator --quiet -V -g -S vert -DVERTEX -o filter.vert.spv filter.glsl
//go:generate glslangValidator --quiet -V -g -S frag -o filter.frag.spv filter.glsl
//go:generate glslangValidator --quiet -V -g -S vert -DVERTEX -o flight.vert.spv flight.glsl
//go:generate glslangValidator --quiet -V -g -S frag -o flight.frag.spv flight.glsl

// Include is the text of resmgr.glsl, with which a shader gives feedback and samples
// virtual textures. Paste it after the shader's #version. See docs/streaming.md.
//
//go:embed resmgr.glsl
var Include string

//go:embed *.glsl *.spv
var files embed.FS

// Files returns each GLSL source, NAME.glsl, and the SPIR-V of each of its stages,
// NAME.STAGE.spv. Which shaders there are, and their inputs, change with the examples.
func Files() fs.FS { return files }
