#version 450
// The second subpass of examples/deferred: it lights the G-buffer, which it reads as input attachments.

layout(constant_id = 0) const uint lightCount = 1;
struct Light { vec3 position; float range; vec3 color; };
layout(set = 0, binding = 0) uniform Frame {
	mat4 viewProjection;
	vec3 eye;
	float far;
	Light lights[lightCount];
};
layout(input_attachment_index = 0, set = 1, binding = 0) uniform subpassInput albedos;
layout(input_attachment_index = 1, set = 1, binding = 1) uniform subpassInput normals;
layout(input_attachment_index = 2, set = 1, binding = 2) uniform subpassInput depths;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 radiance;

const vec3 haze = vec3(0.02, 0.028, 0.05);

vec3 unfold(vec2 square) {
	vec3 n = vec3(2 * square - 1, 0);
	n.z = 1 - abs(n.x) - abs(n.y);
	n.xy -= max(-n.z, 0) * (2 * step(0, n.xy) - 1);
	return normalize(n);
}

// fromEye undoes the projection, whose rows are the camera's axes, scaled.
vec3 fromEye(float depth) {
	mat4 rows = transpose(viewProjection);
	vec3 right = rows[0].xyz, down = rows[1].xyz, forward = rows[3].xyz;
	float scale = dot(rows[2].xyz, forward);
	vec2 clip = 2 * uv - 1;
	vec3 ray = forward + clip.x * right / dot(right, right) + clip.y * down / dot(down, down);
	return ray * (rows[2].w - scale * rows[3].w) / (depth - scale);
}

// surroundings stands in for the light that has bounced: warm from the side, and cool from above.
vec3 surroundings(vec3 direction) {
	return mix(vec3(0.2, 0.13, 0.08), vec3(0.07, 0.09, 0.14), abs(direction.y));
}

void main() {
	vec4 albedo = subpassLoad(albedos), surface = subpassLoad(normals);
	vec3 offset = fromEye(subpassLoad(depths).r), position = eye + offset;
	vec3 n = unfold(surface.xy), v = -normalize(offset);
	vec3 diffuse = albedo.rgb * (1 - albedo.a), mirror = mix(vec3(0.04), albedo.rgb, albedo.a);
	float alpha = surface.z * surface.z, alpha2 = alpha * alpha, nv = max(dot(n, v), 0.01);

	vec3 sum = 0.6 * diffuse * surroundings(n) + 2 * mirror * surroundings(reflect(-v, n));
	for (uint i = 0; i < lightCount; i++) {
		vec3 toLight = lights[i].position - position;
		float squared = dot(toLight, toLight), fade = max(1 - squared / (lights[i].range * lights[i].range), 0);
		vec3 l = toLight * inversesqrt(squared), h = normalize(l + v);
		float nl = max(dot(n, l), 0), nh = dot(n, h);
		// This is the GGX distribution with Schlick's Fresnel term. The factors of pi are in the light's colour.
		float spread = nh * nh * (alpha2 - 1) + 1, grazing = 1 - dot(v, h), grazing2 = grazing * grazing;
		float gloss = alpha2 / (2 * spread * spread * mix(2 * nl * nv, nl + nv, alpha));
		vec3 fresnel = mix(mirror, vec3(1), grazing2 * grazing2 * grazing);
		sum += lights[i].color * (diffuse + gloss * fresnel) * nl * fade * fade / (squared + 0.5);
	}
	sum = mix(min(sum, 16), 24 * albedo.rgb, surface.a);
	float clear = 1 - smoothstep(0.15 * far, 0.85 * far, length(offset));
	radiance = vec4(mix(haze, sum, clear * clear), 1);
}
