// Under --enforce, the vendors' memory queries tell of the target.
#include "gl.h"

#ifdef RM_GL
enum {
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

void rm_gl_get_integers(const struct rm_gl_call *call) {
	uint32_t name = (uint32_t)call->args[0];
	bool ati = name >= GL_VBO_FREE_MEMORY_ATI && name <= GL_RENDERBUFFER_FREE_MEMORY_ATI;
	bool nvx = name >= GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX && name <= GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX;
	struct rm_gl_context *context = (ati || nvx) && call->args[1] && rm_enforcing() ? rm_gl_current() : NULL;
	if (context) rm_gl_keep_errors(context);
	rm_gl_pass(call);
	if (!context || rm_gl_failed(context)) return;

	RM_TIMED;
	struct rm_budget vram, ram;
	rm_budgets(&vram, &ram);
	if (!vram.limit) return;
	uint64_t taken = vram.reserved + vram.used, left = vram.limit > taken ? vram.limit - taken : 0;
	lower(call, 0, ati || name == GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX ? left : vram.limit);
	if (!ati) return;
	// The largest free block, and then the same two of auxiliary memory, to which nothing may spill.
	lower(call, 1, left);
	lower(call, 2, 0);
	lower(call, 3, 0);
}
#endif
