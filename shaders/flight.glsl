#version 430
// The land and sky of examples/virtual, for Vulkan and for OpenGL.

#ifdef VULKAN
#extension GL_GOOGLE_include_directive : require
#define gl_VertexID gl_VertexIndex
#endif

// This is type patch in examples/virtual.
layout(std140, binding = 0) uniform Patch {
	mat4 viewProjection;
	vec3 eye;
	float haze;      // 1 over the distance at which nothing shows
	ivec2 firstCell;
	ivec2 direction; // in which the others follow, each 1 or -1
	vec2 uvOffset;   // at cell 0
	float uvPerCell, layer;
	int across;      // cells in a row
	int kind;
	float tint, anisotropy;
};

const int virtualLand = 0, wholeLand = 1, sky = 2;

#ifdef VERTEX
layout(binding = 1) uniform sampler2D heights;

layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 ray;

void main() {
	if (kind == sky) {
		// One triangle covers the target.
		gl_Position = vec4(4 * (gl_VertexID & 1) - 1, 2 * (gl_VertexID & 2) - 1, 1, 1);
		vec4 far = inverse(viewProjection) * gl_Position;
		uv = vec2(0);
		ray = far.xyz / far.w;
		return;
	}
	const ivec2 corners[] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
	int n = gl_VertexID / 6, cells = textureSize(heights, 0).x;
	ivec2 at = firstCell + direction * ivec2(n % across, n / across) + corners[gl_VertexID % 6];
	uv = vec2(at) * uvPerCell + uvOffset;
	ray = vec3(float(at.x) / cells, texelFetch(heights, at & (cells - 1), 0).r, float(at.y) / cells) - eye;
	gl_Position = viewProjection * vec4(ray, 1);
}

#else
#define RESMGR_BINDING 4
#define RESMGR_ANISOTROPY anisotropy
#include "resmgr.glsl"

// A shader that writes to a buffer is otherwise run for hidden fragments too, which would ask for their tiles.
layout(early_fragment_tests) in;

layout(binding = 2) uniform sampler2DArray texels;
layout(binding = 3) uniform usampler2D table;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 ray;
layout(location = 0) out vec4 color;

vec3 air(vec3 toward) {
	vec3 blue = mix(vec3(0.66, 0.76, 0.88), vec3(0.1, 0.27, 0.7), smoothstep(0.0, 0.35, toward.y));
	return blue + vec3(0.3, 0.17, 0.02) * pow(max(dot(toward, vec3(-0.85, 0.2, 0.49)), 0.0), 6.0);
}

// Level 0 is red, and the coarser ones follow the rainbow.
vec3 tintOf(int level) {
	const vec3 tints[] = {{1, 0.05, 0.05}, {1, 0.4, 0}, {0.9, 0.9, 0}, {0.05, 0.9, 0.1}, {0, 0.8, 0.9}, {0.05, 0.15, 1}, {0.7, 0.1, 1}};
	return tints[min(level, tints.length() - 1)];
}

void main() {
	if (kind == sky) {
		color = vec4(air(normalize(ray)), 1);
		return;
	}
	float lod = 0;
	if (kind == wholeLand) color = texture(texels, vec3(uv, layer));
	else color = resmgrVirtual(texels, table, vec3(uv, layer), lod);
	float brightness = sqrt(dot(color.rgb, vec3(0.4, 0.7, 0.3)));
	color.rgb = mix(color.rgb, brightness * tintOf(int(lod)), tint);
	color.rgb = mix(color.rgb, air(normalize(ray)), pow(min(length(ray) * haze, 1.0), 2.5));
}
#endif
