#version 450
#extension GL_GOOGLE_include_directive : require
// The first subpass of examples/deferred: it writes each surface to the G-buffer.

#ifdef VERTEX
layout(set = 0, binding = 0) uniform Frame { mat4 viewProjection; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec4 placement; // a position, and a turn about y
layout(location = 5) in vec4 glow;

layout(location = 0) out vec3 outNormal;
layout(location = 1) out vec3 outTangent;
layout(location = 2) out vec2 outUV;
layout(location = 3) flat out vec4 outGlow;

void main() {
	float s = sin(placement.w), c = cos(placement.w);
	mat3 turn = mat3(c, 0, -s, 0, 1, 0, s, 0, c);
	gl_Position = viewProjection * vec4(turn * position + placement.xyz, 1);
	outNormal = turn * normal;
	outTangent = turn * tangent;
	outUV = uv;
	outGlow = glow;
}

#else
#define RESMGR_BINDING 3
#include "resmgr.glsl"
layout(early_fragment_tests) in;

// The table has two slots for each material. Where it cannot be indexed, a page of one material is bound.
layout(constant_id = 0) const uint slots = 2;
layout(set = 1, binding = 0) uniform texture2D table[slots];
layout(set = 0, binding = 1) uniform sampler repeating;
layout(push_constant) uniform Draw { uint slot, colorID, reliefID; };

layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 tangent;
layout(location = 2) in vec2 uv;
layout(location = 3) flat in vec4 glow;

layout(location = 0) out vec4 outAlbedo; // and metalness
layout(location = 1) out vec4 outNormal; // folded into two numbers; roughness; 1 for a lamp

// fold maps a direction onto an octahedron, and opens that into a square.
vec2 fold(vec3 n) {
	n /= abs(n.x) + abs(n.y) + abs(n.z);
	return 0.5 + 0.5 * (n.z >= 0 ? n.xy : (1 - abs(n.yx)) * (2 * step(0, n.xy) - 1));
}

// read samples a square texture, and tells the Manager which level it wanted.
vec4 read(uint id, texture2D image) {
	ivec2 size = textureSize(sampler2D(image, repeating), 0);
	vec2 dx = dFdx(uv), dy = dFdy(uv);
	resmgrFeedbackGrad(id, size, dx, dy);
	// texture() would do, but rounds its level by what is resident. In whole 64ths, as feedback
	// has it, the picture is the same to the last bit under any budget.
	return textureLod(sampler2D(image, repeating), uv, findMSB(size.x) - floor(0.5 - 64 * resmgrLod(dx, dy)) / 64);
}

void main() {
	vec4 color, relief;
	if (slots == 2) {
		color = read(colorID, table[0]);
		relief = read(reliefID, table[1]);
	} else {
		color = read(colorID, table[slot]);
		relief = read(reliefID, table[slot + 1]);
	}
	vec2 slope = 4 * relief.xy - 2;
	vec3 n = normal + slope.x * tangent + slope.y * cross(normal, tangent);
	outAlbedo = vec4(mix(color.rgb * relief.z, glow.rgb, glow.a), relief.a);
	outNormal = vec4(fold(n), color.a, glow.a);
}
#endif
