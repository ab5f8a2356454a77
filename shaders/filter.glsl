#version 450
// The passes of examples/deferred that turn radiance into a picture. The lighting uses this vertex stage too.

#ifdef VERTEX
layout(location = 0) out vec2 uv;

// One triangle covers the target.
void main() {
	uv = 2 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
	gl_Position = vec4(2 * uv - 1, 0, 1);
}

#else
layout(constant_id = 0) const uint pass = 1;
layout(set = 0, binding = 2) uniform sampler clamped;
layout(set = 1, binding = 0) uniform texture2D inputs[2];

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec2 texel;

// near reads the first input, so many texels from this pixel.
vec3 near(vec2 offset) { return textureLod(sampler2D(inputs[0], clamped), uv + offset * texel, 0).rgb; }

float bell(float i) { return exp(-i * i / 18.0) / 7.5; }

// glowAcross takes what is brighter than white to a quarter of the size, and blurs it sideways.
vec3 glowAcross() {
	vec3 sum = vec3(0);
	for (int i = -16; i < 16; i++) {
		vec3 bright = max(near(vec2(2 * i + 1, -1)) - 1, 0) + max(near(vec2(2 * i + 1, 1)) - 1, 0);
		sum += bright * bell(0.5 * i + 0.25) / 4;
	}
	return sum;
}

vec3 glowDown() {
	vec3 sum = vec3(0);
	for (int i = -8; i <= 8; i++) sum += near(vec2(0, i)) * bell(i);
	return sum;
}

vec3 tone() {
	vec3 glow = textureLod(sampler2D(inputs[1], clamped), uv, 0).rgb;
	return 1 - exp(-1.3 * (near(vec2(0)) + 0.12 * glow));
}

float brightness(vec2 offset) { return sqrt(dot(near(offset), vec3(0.3, 0.6, 0.1))); }

// smoothEdges blurs along an edge and never across it.
vec3 smoothEdges() {
	float rising = brightness(vec2(0.5, -0.5)) - brightness(vec2(-0.5, 0.5));
	float falling = brightness(vec2(0.5, 0.5)) - brightness(vec2(-0.5, -0.5));
	vec2 along = vec2(rising - falling, rising + falling);
	along /= length(along) + 0.1;
	return (near(-1.2 * along) + near(-0.4 * along) + near(0.4 * along) + near(1.2 * along)) / 4;
}

void main() {
	texel = 1.0 / textureSize(sampler2D(inputs[0], clamped), 0);
	color = vec4(pass == 1 ? glowAcross() : pass == 2 ? glowDown() : pass == 3 ? tone() : smoothEdges(), 1);
}
#endif
