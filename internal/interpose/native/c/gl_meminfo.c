// The vendors' memory queries tell of the target under --enforce, and of a daemon's lease.
#include "gl.h"

#ifdef RM_GL
#include <string.h>

enum {
	GLX_RENDERER_VIDEO_MEMORY_MESA = 0x8187,
	GL_VBO_FREE_MEMORY_ATI = 0x87FB,
	GL_RENDERBUFFER_FREE_MEMORY_ATI = 0x87FD,
	GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX = 0x9047,
	GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX = 0x9049,
};

// It only lowers what the driver wrote, so a query that the driver lacks writes nothing still.
static void lower(const struct rm_gl_call *call, int index, uint64_t bytes) {
	int64_t kib = (int64_t)(bytes >> 10), *wide = (int64_t *)call->args[1];
	int32_t *narrow = (int32_t *)call->args[1];
	if (call->function->op == OP_GET_INTEGERS64) {
		if (wide[index] > kib) wide[index] = kib;
	} else if (narrow[index] > kib) {
		narrow[index] = (int32_t)kib;
	}
}

// After the first query with a context, a program that nothing bounds does not wait for the books.
static struct rm_budget current_vram(void) {
	struct rm_budget vram, ram;
	static _Atomic bool asked;
	rm_budgets(&vram, &ram);
	if (vram.allowed || !asked) rm_ask_budgets(NULL, 0);
	if (rm_gl_current()) asked = true;
	rm_budgets(&vram, &ram);
	return vram;
}

void rm_gl_get_integers(const struct rm_gl_call *call) {
	uint32_t name = (uint32_t)call->args[0];
	bool ati = name >= GL_VBO_FREE_MEMORY_ATI && name <= GL_RENDERBUFFER_FREE_MEMORY_ATI;
	bool nvx = name >= GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX && name <= GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX;
	struct rm_gl_context *context = (ati || nvx) && call->args[1] ? rm_gl_current() : NULL;
	if (context) rm_gl_keep_errors(context);
	rm_gl_pass(call);
	if (!context || rm_gl_failed(context)) return;

	RM_TIMED;
	struct rm_budget vram = current_vram();
	if (!vram.allowed) return;
	uint64_t left = vram.allowed > vram.used ? vram.allowed - vram.used : 0;
	lower(call, 0, ati || name == GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX ? left : vram.size);
	if (!ati) return;
	// The largest free block, and then the same two of auxiliary memory, to which nothing may spill.
	lower(call, 1, left);
	lower(call, 2, 0);
	lower(call, 3, 0);
}

// Both forms of the query end with the attribute and the place for its value.
uint64_t rm_gl_query_renderer(const struct rm_gl_call *call) {
	const uint64_t *last = call->args + strlen(call->function->letters) - 2;
	uint64_t result = rm_gl_pass(call);
	if (!(uint32_t)result || (uint32_t)last[0] != GLX_RENDERER_VIDEO_MEMORY_MESA) return result;

	RM_TIMED;
	uint32_t *mib = (uint32_t *)last[1];
	struct rm_budget vram = current_vram();
	if (vram.allowed && *mib > vram.size >> 20) *mib = (uint32_t)(vram.size >> 20);
	return result;
}
#endif
