// resmgr.glsl lets a fragment shader tell a Manager what it wanted to sample. It is for Vulkan and OpenGL 4.3.
// Include it, or paste it, after #version and after any of these:
//
//   RESMGR_SET, RESMGR_BINDING  Where the buffer of UseFeedback is bound. Both default to 0; OpenGL has no set.
//   RESMGR_ANISOTROPY           The samplers' greatest anisotropy. The default is 1.0.
//   RESMGR_LOD_BIAS             Is added to each level that is asked for. The default is 0.0.
//   RESMGR_PHASE                If it is defined, one pixel of each 4x4 records. Let it count the frames.
//
// The last three may be expressions, such as uniforms that are declared before this file.
//
// A shader that writes a buffer loses the early depth test, so hidden surfaces would be shaded and would ask
// for levels. Declare `layout(early_fragment_tests) in;` unless the shader discards while it writes depth.

#ifndef RESMGR_GLSL
#define RESMGR_GLSL

#ifndef RESMGR_SET
#define RESMGR_SET 0
#endif
#ifndef RESMGR_BINDING
#define RESMGR_BINDING 0
#endif
#ifndef RESMGR_ANISOTROPY
#define RESMGR_ANISOTROPY 1.0
#endif
#ifndef RESMGR_LOD_BIAS
#define RESMGR_LOD_BIAS 0.0
#endif

#ifdef VULKAN
layout(std430, set = RESMGR_SET, binding = RESMGR_BINDING)
#else
layout(std430, binding = RESMGR_BINDING)
#endif
buffer ResmgrFeedback { uint resmgrWords[]; };

// resmgrRecords reports whether this pixel records in this frame.
bool resmgrRecords() {
#ifdef RESMGR_PHASE
	// Steps of 7 visit all 16 pixels, and each lands far from the last.
	uvec2 pixel = uvec2(gl_FragCoord.xy) & 3u;
	return pixel.x + 4u * pixel.y == (7u * uint(RESMGR_PHASE) & 15u);
#else
	return true;
#endif
}

// resmgrLod returns the level, with its fraction and unclamped, for a pixel whose sides are dx and dy in texels.
float resmgrLod(vec2 dx, vec2 dy) {
	float x = dot(dx, dx), y = dot(dy, dy), most = float(RESMGR_ANISOTROPY);
	// An anisotropic filter takes several samples along the longer side, each of a finer level.
	float squared = max(min(x, y), max(x, y) / (most * most));
	return 0.5 * log2(max(squared, 1e-20)) + float(RESMGR_LOD_BIAS);
}

// resmgrFeedbackGrad records a textureGrad of the texture that has an id from FeedbackID. An id of 0 records nothing.
// size is the textureSize of the native object, of which only the shape matters.
void resmgrFeedbackGrad(uint id, ivec2 size, vec2 dx, vec2 dy) {
	if (id == 0u || id >= uint(resmgrWords.length()) || !resmgrRecords()) {
		return;
	}
	// The word is the log2 of the texels wanted along the longer side, in 64ths, from 1. A level would
	// depend on what was resident when the frame was drawn, and this does not.
	vec2 shape = vec2(size) / float(max(size.x, size.y));
	uint word = 1u + uint(clamp(-resmgrLod(dx * shape, dy * shape), 0.0, 20.0) * 64.0 + 0.5);
	if (resmgrWords[id] < word) { // most pixels then need no atomic
		atomicMax(resmgrWords[id], word);
	}
}

void resmgrFeedbackGrad(uint id, sampler2D tex, vec2 dx, vec2 dy) {
	resmgrFeedbackGrad(id, textureSize(tex, 0), dx, dy);
}

// resmgrFeedback records a texture(tex, uv). Like that, it needs uniform control flow.
void resmgrFeedback(uint id, sampler2D tex, vec2 uv) {
	resmgrFeedbackGrad(id, tex, dFdx(uv), dFdy(uv));
}

#endif
