// What a call's arguments do not tell of the storage that it gives: a texture's settings limit its mipmaps, and a
// driver rounds a count of samples up to one that it has.
#include "gl.h"

#ifdef RM_GL
#include <string.h>

enum {
	GL_SAMPLES = 0x80A9,
	GL_TEXTURE_BASE_LEVEL = 0x813C,
	GL_TEXTURE_MAX_LEVEL = 0x813D,
	GL_RENDERBUFFER_SAMPLES = 0x8CAB,
	GL_RENDERBUFFER = 0x8D41,
	GL_TEXTURE_2D_MULTISAMPLE = 0x9100,
	GL_TEXTURE_SAMPLES = 0x9106,
};

enum { MOST_COUNTS = 16 };

// Each query takes the arguments that name the object in the call, then for an image its level, and then the property.
static const struct query {
	const char *call, *function;
	int naming;
	bool of_image;
} queries[] = {
    // The first whose name starts that of the call counts.
    {"glGenerateMipmap", "glGetTexParameteriv", 1, false},
    {"glGenerateMultiTexMipmapEXT", "glGetMultiTexParameterivEXT", 2, false},
    {"glGenerateTextureMipmapEXT", "glGetTextureParameterivEXT", 2, false},
    {"glGenerateTextureMipmap", "glGetTextureParameteriv", 1, false},
    {"glNamedRenderbufferStorageMultisampleEXT", "glGetNamedRenderbufferParameterivEXT", 1, false},
    {"glNamedRenderbuffer", "glGetNamedRenderbufferParameteriv", 1, false},
    {"glRenderbufferStorageMultisampleIMG", NULL, 0, false},
    {"glRenderbuffer", "glGetRenderbufferParameteriv", 1, false},
    {"glTextureStorage2DMultisampleEXT", "glGetTextureLevelParameterivEXT", 2, true},
    {"glTextureStorage3DMultisampleEXT", "glGetTextureLevelParameterivEXT", 2, true},
    {"glTexture", "glGetTextureLevelParameteriv", 1, true},
    {"", "glGetTexLevelParameteriv", 1, true},
};

// Makes a query. Its error is not the program's to see.
static bool ask(const struct rm_gl_context *context, const char *function, struct rm_gl_call *query) {
	if (!function || !(query->real = rm_gl_find(context, function))) return false;
	rm_gl_pass(query);
	return !context->get_error();
}

// Returns a property of a call's object, or -1.
static int32_t property(const struct rm_gl_context *context, const struct rm_gl_call *call, uint32_t name) {
	const struct query *q = queries;
	while (strncmp(call->function->name, q->call, strlen(q->call)) != 0) q++;
	int32_t value = -1;
	struct rm_gl_call query = {0};
	memcpy(query.args, call->args, (size_t)q->naming * sizeof *query.args);
	query.args[q->naming + q->of_image] = name;
	query.args[q->naming + q->of_image + 1] = (uintptr_t)&value;
	return ask(context, q->function, &query) ? value : -1;
}

// Returns the least count that the driver has for a call's format and that is enough, or -1.
static int32_t foreseen_samples(const struct rm_gl_context *context, const struct rm_gl_call *call) {
	int32_t counts[MOST_COUNTS] = {0}, least = -1;
	uint32_t target = call->function->op == OP_RENDERBUFFER ? GL_RENDERBUFFER : GL_TEXTURE_2D_MULTISAMPLE;
	struct rm_gl_call query = {.args = {target, call->words[W_INTERNAL], GL_SAMPLES, MOST_COUNTS, (uintptr_t)counts}};
	if (context->version < (context->es ? 30 : 42) || !ask(context, "glGetInternalformativ", &query)) return -1;
	for (int i = 0; i < MOST_COUNTS; i++) // they fall
		if (counts[i] > 1 && (uint64_t)counts[i] >= call->words[W_SAMPLES]) least = counts[i];
	return least;
}

void rm_gl_query_storage(const struct rm_gl_context *context, struct rm_gl_call *call, bool made) {
	uint64_t *words = call->words;
	enum rm_gl_op op = call->function->op;
	if (op == OP_MIPMAP && context->version >= (context->es ? 30 : 12)) {
		int32_t base = property(context, call, GL_TEXTURE_BASE_LEVEL), last = base < 0 ? -1 : property(context, call, GL_TEXTURE_MAX_LEVEL);
		if (last < 0) return;
		words[W_LEVEL] = (uint64_t)base;
		words[W_OTHER] = (uint64_t)last + 1; // so that 0 is none
	} else if (words[W_SAMPLES]) {
		int32_t given = made ? property(context, call, op == OP_RENDERBUFFER ? GL_RENDERBUFFER_SAMPLES : GL_TEXTURE_SAMPLES) : foreseen_samples(context, call);
		if (given > 0) words[W_SAMPLES] = (uint64_t)given;
	}
}
#endif
