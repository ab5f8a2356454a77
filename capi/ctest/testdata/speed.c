// speed COUNT prints the nanoseconds that some calls take, 16 frames deep.
#include "check.h"

#include "../../vma_bridge.h"

#include <time.h>

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

// A frame has a thousand calls.
#define TIME(name, calls)                                                        \
	do {                                                                         \
		double start = now();                                                    \
		for (long i = 1; i <= count; i++) {                                      \
			calls;                                                               \
			if (i % 1000 == 0) OK(resmgr_end_frame(m)), OK(resmgr_begin_frame(m)); \
		}                                                                        \
		printf(name " %.1f\n", (now() - start) / count);                         \
	} while (0)

resmgr_manager m;

__attribute__((noipa)) static void measure(int depth, long count) {
	resmgr_stack stack;
	static resmgr_buffer live[1000];
	BLANK(native_buffer, native);
	resmgr_buffer_desc *desc = NEW(buffer_desc, .size = 256, .usage = RESMGR_USAGE_VERTEX);
	if (depth > 0) {
		measure(depth - 1, count);
		CHECK(m);
		return;
	}
	TIME("stack", resmgr_vma_capture_stack(&stack, NULL));
	CHECK(stack.returns[15]);
	for (int i = 0; i < 1000; i++) OK(resmgr_new_buffer(m, desc, NULL, 0, &live[i]));
	TIME("release+create", (OK(resmgr_release(m, live[i % 1000])), OK(resmgr_new_buffer(m, desc, NULL, 0, &live[i % 1000]))));
	TIME("use", OK(resmgr_use_buffer(m, live[i % 1000], &native)));
	for (int i = 0; i < 1000; i++) OK(resmgr_release(m, live[i]));
}

int main(int count, char **words) {
	resmgr_device vulkan;
	OK(resmgr_open_device(NULL, &vulkan));
	OK(resmgr_new_manager(vulkan, NULL, &m));
	OK(resmgr_begin_frame(m));
	measure(16, atol(words[count - 1]));
	return resmgr_close(m);
}
