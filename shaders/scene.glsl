#version 330 core
// glTF's metallic-roughness material. The vertex stage is compiled with VERTEX
// defined; a compiler for Vulkan defines VULKAN itself.

#ifdef VULKAN
#extension GL_ARB_separate_shader_objects : require
#extension GL_ARB_shading_language_420pack : require
#define BINDING(n) layout(set = 0, binding = n)
#define LOCATION(n) layout(location = n)
#else
#define BINDING(n)
#define LOCATION(n)
#endif

#ifdef VERTEX
#define VARYING(n) LOCATION(n) out
#else
#define VARYING(n) LOCATION(n) in
#endif

// Uniforms in shaders.go mirrors this block, and says what each field means.
BINDING(0) layout(std140) uniform Uniforms {
	mat4 viewProjection;
	mat4 world;
	vec3 eye;
	float alphaCutoff;
	vec4 baseColor;
	vec3 emissive;
	float unlit;
	vec4 tint;
	float metallic;
	float roughness;
	float normalScale;
	float occlusionStrength;
	vec4 uvRows[10];
} u;

VARYING(0) vec3 vPosition;
VARYING(1) vec3 vNormal;
VARYING(2) vec4 vTangent;
VARYING(3) vec4 vUV;
VARYING(4) vec4 vColor;

#ifdef VERTEX

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv0;
layout(location = 4) in vec2 uv1;
layout(location = 5) in vec4 color;

// A missing normal or tangent is zero, and stays so.
vec3 unit(vec3 v) {
	return dot(v, v) > 0.0 ? normalize(v) : v;
}

void main() {
	mat3 m = mat3(u.world);
	mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
	float handedness = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
	vec4 p = u.world * vec4(position, 1.0);
	vPosition = p.xyz;
	vNormal = unit(cofactors * normal) * handedness;
	vTangent = vec4(unit(m * tangent.xyz), tangent.w * handedness);
	vUV = vec4(uv0, uv1);
	vColor = color;
	gl_PointSize = 1.0;
	gl_Position = u.viewProjection * p;
#ifndef VULKAN
	gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
#endif
}

#else

BINDING(1) uniform sampler2D baseColorTexture;
BINDING(2) uniform sampler2D metallicRoughnessTexture;
BINDING(3) uniform sampler2D normalTexture;
BINDING(4) uniform sampler2D occlusionTexture;
BINDING(5) uniform sampler2D emissiveTexture;

layout(location = 0) out vec4 fragment;

const float pi = 3.14159265;

vec2 uv(int slot) {
	vec4 s = u.uvRows[2 * slot], t = u.uvRows[2 * slot + 1];
	vec3 p = vec3(s.w > 0.5 ? vUV.zw : vUV.xy, 1.0);
	return vec2(dot(s.xyz, p), dot(t.xyz, p));
}

vec3 unitOr(vec3 v, vec3 fallback) {
	float largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
	return largest > 0.0 ? normalize(v / largest) : fallback;
}

// Screen-space derivatives stand in for a missing normal or tangent.
vec3 surfaceNormal(vec3 toEye) {
	vec3 px = dFdx(vPosition), py = dFdy(vPosition);
	vec2 st = uv(2), sx = dFdx(st), sy = dFdy(st);
	vec3 bump = texture(normalTexture, st).xyz * 2.0 - 1.0;
	// A format of two channels, such as BC5, gives no blue.
	if (bump.z == -1.0) bump.z = sqrt(max(1.0 - dot(bump.xy, bump.xy), 0.0));

	float side = gl_FrontFacing ? 1.0 : -1.0;
	vec3 face = unitOr(cross(px, py), toEye);
	vec3 n = unitOr(vNormal, faceforward(face, -toEye, face) * side);

	float winding = sign(sx.x * sy.y - sy.x * sx.y);
	vec3 t = unitOr(vTangent.xyz, (px * sy.y - py * sx.y) * winding);
	t = unitOr(t - n * dot(n, t), vec3(0.0));
	vec3 b = cross(n, t);
	// A normal map's green points up the image, and glTF's v down.
	b *= dot(vTangent.xyz, vTangent.xyz) > 0.0 ? vTangent.w : sign(dot(b, px * sy.x - py * sx.x) * winding);
	return unitOr((t * bump.x + b * bump.y) * u.normalScale + n * bump.z, n) * side;
}

// Lambert and GGX, for a light of unit strength.
vec3 reflected(vec3 n, vec3 v, vec3 l, vec3 diffuse, vec3 f0, float rough) {
	vec3 h = unitOr(l + v, n);
	float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0.0);
	float a = rough * rough, d = nh * nh * (a * a - 1.0) + 1.0;
	float distribution = a * a / (pi * d * d);
	float visibility = 0.5 / mix(2.0 * nl * nv, nl + nv, a);
	vec3 fresnel = mix(f0, vec3(1.0), pow(clamp(1.0 - dot(v, h), 0.0, 1.0), 5.0));
	return ((1.0 - fresnel) * diffuse / pi + fresnel * distribution * visibility) * nl;
}

// A bright sky over a dim floor, so that metal has something to mirror.
vec3 surroundings(vec3 direction, float blur) {
	return mix(vec3(0.16, 0.14, 0.12), vec3(0.62, 0.66, 0.72), smoothstep(-blur, blur, direction.y));
}

vec3 lit(vec3 base) {
	vec3 v = normalize(u.eye - vPosition), n = surfaceNormal(v);
	vec3 factors = texture(metallicRoughnessTexture, uv(1)).rgb;
	float rough = clamp(u.roughness * factors.g, 0.1, 1.0), metal = u.metallic * factors.b;
	vec3 diffuse = base * (1.0 - metal), f0 = mix(vec3(0.04), base, metal);

	vec3 c = diffuse * surroundings(n, 1.2) + f0 * surroundings(reflect(-v, n), 0.2 + rough);
	c *= mix(1.0, texture(occlusionTexture, uv(3)).r, u.occlusionStrength);
	c += 2.2 * reflected(n, v, normalize(vec3(0.5, 0.8, 0.6)), diffuse, f0, rough);
	c += 0.7 * reflected(n, v, normalize(vec3(-0.7, 0.3, -0.5)), diffuse, f0, rough);
	return c + u.emissive * texture(emissiveTexture, uv(4)).rgb;
}

void main() {
	vec4 c = u.baseColor * vColor * texture(baseColorTexture, uv(0));
	if (u.unlit < 0.5) {
		c.rgb = lit(c.rgb);
	}
	if (u.alphaCutoff >= 0.0) {
		if (c.a < u.alphaCutoff) {
			discard;
		}
		c.a = 1.0;
	}
	fragment = vec4(mix(c.rgb, u.tint.rgb, u.tint.a), c.a);
}

#endif
