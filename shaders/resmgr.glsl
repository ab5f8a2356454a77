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

// Virtual textures. What follows is internal, but for resmgrVirtual at the end.
// The table's words are those of internal/engine/pagetable.

// ResmgrVirtual is the table's header, and the layer being sampled.
struct ResmgrVirtual {
	ivec2 size, tile; // in texels
	int layer, lastLevel, tail;
	bool repeats, sparse;
	uint firstBit;
};

// ResmgrLevel is one layer of one level. A level of the tail is a single tile.
struct ResmgrLevel {
	ivec2 size, tile, grid;
	int first; // the index of its first tile
};

const int resmgrFirsts = 4, resmgrOrigins = 21, resmgrTiles = 38;

uint resmgrWord(usampler2D table, int index) {
	int width = textureSize(table, 0).x;
	return texelFetch(table, ivec2(index & (width - 1), index >> findMSB(width)), 0).r;
}

ivec2 resmgrPair(uint word) { return ivec2(word & 0xffffu, word >> 16); }

// resmgrDivide rounds down. Few GPUs can divide integers quickly.
ivec2 resmgrDivide(ivec2 a, ivec2 b) { return ivec2(floor((vec2(a) + 0.5) / vec2(b))); }

ResmgrVirtual resmgrHeader(usampler2D table, float layer) {
	uint counts = resmgrWord(table, 2);
	ResmgrVirtual v;
	v.size = resmgrPair(resmgrWord(table, 0)) + 1;
	v.tile = resmgrPair(resmgrWord(table, 1));
	v.layer = clamp(int(roundEven(layer)), 0, int(counts & 0xffffu) - 1);
	v.lastLevel = int(counts >> 16 & 31u) - 1;
	v.tail = int(counts >> 24 & 31u);
	v.repeats = (counts >> 30 & 1u) != 0u;
	v.sparse = counts >> 31 != 0u;
	v.firstBit = resmgrWord(table, 3);
	return v;
}

ResmgrLevel resmgrLevel(usampler2D table, ResmgrVirtual v, int level) {
	ResmgrLevel l;
	l.size = max(v.size >> level, 1);
	l.tile = level < v.tail ? v.tile : l.size;
	l.grid = resmgrDivide(l.size - 1, l.tile) + 1;
	l.first = int(resmgrWord(table, resmgrFirsts + level)) + v.layer * l.grid.x * l.grid.y;
	return l;
}

// resmgrWrap brings a texel into the level, even one from coordinates that were not numbers.
ivec2 resmgrWrap(ResmgrVirtual v, ResmgrLevel l, ivec2 texel) {
	if (v.repeats) texel -= l.size * resmgrDivide(texel, l.size);
	return clamp(texel, ivec2(0), l.size - 1);
}

// resmgrTouch reports whether every tile is resident that bilinear taps within reach of uv would read.
bool resmgrTouch(usampler2D table, ResmgrVirtual v, int level, vec2 uv, vec2 reach, bool record) {
	ResmgrLevel l = resmgrLevel(table, v, level);
	// A tap reads half a texel to each side. The rest allows for the sampler's rounding.
	vec2 centre = uv * vec2(l.size), radius = reach * vec2(l.size) + 0.625;
	ivec2 from = resmgrDivide(resmgrWrap(v, l, ivec2(floor(centre - radius))), l.tile);
	ivec2 to = resmgrDivide(resmgrWrap(v, l, ivec2(floor(centre + radius))), l.tile);
	to += l.grid * ivec2(lessThan(to, from));
	// The last tile of an odd side may be so thin that a footprint spans three.
	to = min(to, from + 2);
	bool resident = true;
	for (ivec2 at = from; at.y <= to.y; at = at.x < to.x ? ivec2(at.x + 1, at.y) : ivec2(from.x, at.y + 1)) {
		ivec2 tile = at - l.grid * ivec2(greaterThanEqual(at, l.grid));
		int index = l.first + tile.y * l.grid.x + tile.x;
		uint bit = v.firstBit + uint(index), mask = 1u << (bit & 31u);
		if (record && (resmgrWords[bit >> 5] & mask) == 0u) atomicOr(resmgrWords[bit >> 5], mask);
		resident = resident && resmgrWord(table, resmgrTiles + index) != 0u;
	}
	return resident;
}

// resmgrLocate finds a texel in the atlas.
ivec3 resmgrLocate(usampler2D table, ResmgrVirtual v, ResmgrLevel l, ivec2 origin, ivec2 texel) {
	ivec2 tile = resmgrDivide(texel, l.tile);
	uint slot = resmgrWord(table, resmgrTiles + l.first + tile.y * l.grid.x + tile.x);
	return ivec3(ivec2(slot & 1023u, slot >> 10 & 1023u) * v.tile + origin + texel - tile * l.tile, slot >> 20 & 2047u);
}

// resmgrBilinear takes one tap from the atlas. Slots have no borders, so the sampler filters
// only within a tile. Across an edge, the four texels are found one by one and blended here.
vec4 resmgrBilinear(sampler2DArray atlas, usampler2D table, ResmgrVirtual v, int level, vec2 uv) {
	ResmgrLevel l = resmgrLevel(table, v, level);
	ivec2 origin = resmgrPair(resmgrWord(table, resmgrOrigins + level));
	vec2 at = uv * vec2(l.size) - 0.5, weight = fract(at);
	ivec2 low = resmgrWrap(v, l, ivec2(floor(at))), high = resmgrWrap(v, l, ivec2(floor(at)) + 1);
	if (high == low + 1 && resmgrDivide(low, l.tile) == resmgrDivide(high, l.tile)) {
		vec3 corner = vec3(resmgrLocate(table, v, l, origin, low));
		return textureLod(atlas, vec3((corner.xy + 0.5 + weight) / vec2(textureSize(atlas, 0).xy), corner.z), 0.0);
	}
	vec4 sum = vec4(0);
	for (int i = 0; i < 4; i++) {
		ivec2 side = ivec2(i & 1, i >> 1);
		vec2 share = mix(1.0 - weight, weight, vec2(side));
		sum += share.x * share.y * texelFetch(atlas, resmgrLocate(table, v, l, origin, low + side * (high - low)), 0);
	}
	return sum;
}

// resmgrVirtual samples a virtual texture as texture() would, and records the tiles that the filter
// touches. Where one is missing it takes the finest level that is resident. It sets lod to the level
// that it sampled, with a fraction where two were blended. Call it in uniform control flow.
//
// The sampler of texels is trilinear, and repeats or clamps to the edge as the texture's Repeat says. It has
// no anisotropy and no bias, which would make it read tiles that are absent: this takes up to
// RESMGR_ANISOTROPY taps itself, and adds RESMGR_LOD_BIAS. The sampler of table is nearest.
vec4 resmgrVirtual(sampler2DArray texels, usampler2D table, vec3 uvLayer, out float lod) {
	ResmgrVirtual v = resmgrHeader(table, uvLayer.z);
	vec2 size = vec2(v.size);
	// Samplers differ in how they choose a level, so ask this one.
	lod = textureQueryLod(texels, v.sparse ? uvLayer.xy : uvLayer.xy * size / vec2(textureSize(texels, 0).xy)).y + float(RESMGR_LOD_BIAS);
	// Only texture() itself is sure to blend as texture() does. It needs derivatives, so it comes
	// before the pixels part ways. It is safe on absent tiles, and its result is then not used.
	vec4 plain = v.sparse ? texture(texels, uvLayer, float(RESMGR_LOD_BIAS)) : vec4(0);

	vec2 dx = dFdx(uvLayer.xy) * size, dy = dFdy(uvLayer.xy) * size;
	vec2 major = dot(dx, dx) > dot(dy, dy) ? dx : dy;
	float longest = max(length(major), 1.0), area = abs(dx.x * dy.y - dx.y * dy.x);
	float stretch = clamp(longest / max(area / longest, 1.0), 1.0, clamp(float(RESMGR_ANISOTROPY), 1.0, 16.0));
	int taps = clamp(int(ceil(stretch - 0.1)), 1, 16);
	lod = clamp(stretch > 1.0 ? lod - log2(stretch) : lod, 0.0, float(v.lastLevel));
	// The taps lie evenly from uv - reach to uv + reach.
	vec2 reach = taps > 1 ? 0.5 * (stretch - 1.0) * exp2(lod) * major / longest / size : vec2(0);
	vec2 uv = v.repeats ? fract(uvLayer.xy) : clamp(uvLayer.xy, -1.0, 2.0);

	// Unless it magnifies, a sampler may read a level and the next, so both must be resident.
	int level = clamp(int(lod), 0, v.lastLevel), wanted = lod > 0.0 ? level + 1 : 0;
	for (int n = level; n <= v.lastLevel; n++) {
		if (!resmgrTouch(table, v, n, uv, abs(reach), n <= wanted && resmgrRecords())) level = n + 1;
		else if (n > level || n == wanted && n == 0) break;
	}
	if (level > v.lastLevel) return vec4(0);
	if (v.sparse && stretch == 1.0 && level == int(lod)) return plain;
	lod = max(lod, float(level));

	vec4 sum = vec4(0);
	float blend = lod - float(level);
	for (int tap = 0; tap < taps; tap++) {
		vec2 offset = reach * (2.0 * float(tap) / float(max(taps - 1, 1)) - 1.0);
		if (v.sparse) {
			sum += textureLod(texels, vec3(uvLayer.xy + offset, v.layer), lod);
			continue;
		}
		for (int n = 0; n < (blend > 0.0 ? 2 : 1); n++) {
			sum += (n == 0 ? 1.0 - blend : blend) * resmgrBilinear(texels, table, v, level + n, uv + offset);
		}
	}
	return sum / float(taps);
}

vec4 resmgrVirtual(sampler2DArray texels, usampler2D table, vec3 uvLayer) {
	float lod;
	return resmgrVirtual(texels, table, uvLayer, lod);
}

#endif
