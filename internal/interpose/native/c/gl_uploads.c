// Finds the bytes that an upload took from the program, and hashes those and no others.
#include "gl.h"

#ifdef RM_GL
#include <string.h>

#include "hash.h"
#include "thumbnail.h"

enum {
	GL_UNPACK_SWAP_BYTES = 0x0CF0,
	GL_UNPACK_ROW_LENGTH = 0x0CF2,
	GL_UNPACK_SKIP_ROWS = 0x0CF3,
	GL_UNPACK_SKIP_PIXELS = 0x0CF4,
	GL_UNPACK_ALIGNMENT = 0x0CF5,
	GL_UNPACK_SKIP_IMAGES = 0x806D,
	GL_UNPACK_IMAGE_HEIGHT = 0x806E,
	GL_PIXEL_UNPACK_BUFFER_BINDING = 0x88EF,
	GL_UNPACK_COMPRESSED_BLOCK_SIZE = 0x912A,
};

static unsigned channels(uint64_t format) {
	switch (format) {
	case 0x1901: // GL_STENCIL_INDEX
	case 0x1902: // GL_DEPTH_COMPONENT
	case 0x1903: // GL_RED
	case 0x1904: // GL_GREEN
	case 0x1905: // GL_BLUE
	case 0x1906: // GL_ALPHA
	case 0x1909: // GL_LUMINANCE
	case 0x8D94: // GL_RED_INTEGER
		return 1;
	case 0x190A: // GL_LUMINANCE_ALPHA
	case 0x8227: // GL_RG
	case 0x8228: // GL_RG_INTEGER
		return 2;
	case 0x1907: // GL_RGB
	case 0x80E0: // GL_BGR
	case 0x8C40: // GL_SRGB
	case 0x8D98: // GL_RGB_INTEGER
	case 0x8D9A: // GL_BGR_INTEGER
		return 3;
	case 0x1908: // GL_RGBA
	case 0x8000: // GL_ABGR_EXT
	case 0x80E1: // GL_BGRA
	case 0x8C42: // GL_SRGB_ALPHA
	case 0x8D99: // GL_RGBA_INTEGER
	case 0x8D9B: // GL_BGRA_INTEGER
		return 4;
	}
	return 0;
}

// Returns 0 if that is not known.
static unsigned pixel_bytes(uint64_t format, uint64_t type) {
	switch (type) {
	case 0x1400: // GL_BYTE
	case 0x1401: // GL_UNSIGNED_BYTE
		return channels(format);
	case 0x1402: // GL_SHORT
	case 0x1403: // GL_UNSIGNED_SHORT
	case 0x140B: // GL_HALF_FLOAT
	case 0x8D61: // GL_HALF_FLOAT_OES
		return 2 * channels(format);
	case 0x1404: // GL_INT
	case 0x1405: // GL_UNSIGNED_INT
	case 0x1406: // GL_FLOAT
		return 4 * channels(format);
	case 0x8032: // GL_UNSIGNED_BYTE_3_3_2
	case 0x8362: // GL_UNSIGNED_BYTE_2_3_3_REV
		return 1;
	case 0x8033: // GL_UNSIGNED_SHORT_4_4_4_4
	case 0x8034: // GL_UNSIGNED_SHORT_5_5_5_1
	case 0x8363: // GL_UNSIGNED_SHORT_5_6_5
	case 0x8364: // GL_UNSIGNED_SHORT_5_6_5_REV
	case 0x8365: // GL_UNSIGNED_SHORT_4_4_4_4_REV
	case 0x8366: // GL_UNSIGNED_SHORT_1_5_5_5_REV
		return 2;
	case 0x8035: // GL_UNSIGNED_INT_8_8_8_8
	case 0x8036: // GL_UNSIGNED_INT_10_10_10_2
	case 0x8367: // GL_UNSIGNED_INT_8_8_8_8_REV
	case 0x8368: // GL_UNSIGNED_INT_2_10_10_10_REV
	case 0x84FA: // GL_UNSIGNED_INT_24_8
	case 0x8C3B: // GL_UNSIGNED_INT_10F_11F_11F_REV
	case 0x8C3E: // GL_UNSIGNED_INT_5_9_9_9_REV
		return 4;
	case 0x8DAD: // GL_FLOAT_32_UNSIGNED_INT_24_8_REV
		return 8;
	}
	return 0;
}

struct layout {
	uint64_t start, row_bytes, rows, row_stride, images, image_stride;
	bool swapped;
};

static void hash_rows(struct rm_gl_call *call, struct layout l) {
	struct rm_hash hash;
	bool zeros = true;
	rm_hash_start(&hash, l.swapped);
	if (l.row_stride == l.row_bytes) l.row_bytes *= l.rows, l.rows = 1;
	for (uint64_t image = 0; image < l.images; image++) {
		for (uint64_t y = 0; y < l.rows; y++) {
			const char *row = (const char *)(call->words[W_DATA] + l.start + image * l.image_stride + y * l.row_stride);
			zeros = zeros && !*row && memcmp(row, row + 1, l.row_bytes - 1) == 0;
			rm_hash_add(&hash, row, l.row_bytes);
		}
	}
	rm_hash_end(&hash, &call->words[W_HASH_HIGH], &call->words[W_HASH_LOW]);
	call->words[W_CONTENT] = zeros ? CONTENT_ZEROS : CONTENT_HASHED;
}

void rm_gl_note_bytes(struct rm_gl_call *call) {
	hash_rows(call, (struct layout){.row_bytes = call->words[W_UPLOADED], .rows = 1, .images = 1});
}

static uint64_t setting(const struct rm_gl_context *context, bool exists, uint32_t name) {
	return exists ? (uint32_t)rm_gl_integer(context, name) : 0;
}

static struct layout unpack_layout(const struct rm_gl_context *context, const struct rm_gl_call *call, uint64_t pixel) {
	const uint64_t *words = call->words;
	bool flat = context->has_row_length, deep = strchr(call->function->letters, 'd') && (!context->es || context->version >= 30);
	uint64_t alignment = setting(context, true, GL_UNPACK_ALIGNMENT), length = setting(context, flat, GL_UNPACK_ROW_LENGTH);
	uint64_t height = setting(context, deep, GL_UNPACK_IMAGE_HEIGHT);
	struct layout l = {.row_bytes = words[W_WIDTH] * pixel, .rows = words[W_HEIGHT], .images = words[W_DEPTH]};
	l.row_stride = ((length ? length * pixel : l.row_bytes) + alignment - 1) & -alignment;
	l.image_stride = (height ? height : l.rows) * l.row_stride;
	l.start = setting(context, flat, GL_UNPACK_SKIP_PIXELS) * pixel + setting(context, flat, GL_UNPACK_SKIP_ROWS) * l.row_stride +
	          setting(context, deep, GL_UNPACK_SKIP_IMAGES) * l.image_stride;
	l.swapped = setting(context, !context->es, GL_UNPACK_SWAP_BYTES);
	return l;
}

void rm_gl_note_pixels(const struct rm_gl_context *context, struct rm_gl_call *call) {
	uint64_t *words = call->words;
	if (!strchr(call->function->letters, 'P')) return;
	// With a buffer bound, the pointer is an offset into that.
	bool from_buffer = setting(context, context->has_unpack_buffer, GL_PIXEL_UNPACK_BUFFER_BINDING);
	if (!from_buffer && !words[W_DATA]) return;
	// A context without errors, or a display list, takes any extent.
	if ((int64_t)words[W_WIDTH] <= 0 || (int64_t)words[W_HEIGHT] <= 0 || (int64_t)words[W_DEPTH] <= 0 || (int64_t)words[W_SIZE] < 0) return;
	bool compressed = strchr(call->function->letters, 'c');
	uint64_t pixel = pixel_bytes(words[W_FORMAT], words[W_TYPE]);
	// Of an unknown kind of pixel, each counts as one byte, and none is read.
	words[W_UPLOADED] = compressed ? words[W_SIZE] : words[W_WIDTH] * words[W_HEIGHT] * words[W_DEPTH] * (pixel ? pixel : 1);
	if (from_buffer || !words[W_UPLOADED]) return;
	if (pixel)
		hash_rows(call, unpack_layout(context, call, pixel));
	else if (compressed && !setting(context, !context->es && context->version >= 42, GL_UNPACK_COMPRESSED_BLOCK_SIZE))
		rm_gl_note_bytes(call);
}

void rm_gl_note_fetch(struct rm_gl_call *call) {
	call->words[W_SIZE] = pixel_bytes(call->words[W_FORMAT], call->words[W_TYPE]);
	call->words[W_FLAGS] = !strchr(call->function->letters, 'w');
}

void rm_gl_send_samples(const struct rm_gl_context *context, const struct rm_gl_call *call) {
	uint64_t words[W_COUNT];
	memcpy(words, call->words, sizeof words);
	if (words[W_LEVEL] || words[W_Z]) return;
	struct rm_blocks b = {(const void *)words[W_DATA], pixel_bytes(words[W_FORMAT], words[W_TYPE]), words[W_WIDTH], words[W_HEIGHT], 0};
	if (b.block_bytes) {
		struct layout l = unpack_layout(context, call, b.block_bytes);
		b.first = (const char *)b.first + l.start;
		b.row_stride = l.row_stride;
	} else { // Only blocks of 4 by 4 are shown.
		b.columns = (b.columns + 3) / 4;
		b.rows = (b.rows + 3) / 4;
		b.block_bytes = words[W_SIZE] / b.columns / b.rows / words[W_DEPTH];
		b.row_stride = b.columns * b.block_bytes;
	}
	words[W_OP] = OP_SAMPLES;
	rm_send_samples(".gl-samples", words, W_DATA, b);
}
#endif
