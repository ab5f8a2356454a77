// speed COUNT prints the nanoseconds that some calls take, 16 frames deep.
#include "check.h"

#include <time.h>

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

#define TIME(name, calls)                                  \
	do {                                                   \
		double start = now();                              \
		for (long i = 0; i < count; i++) calls;            \
		printf(name " %.1f\n", (now() - start) / count);   \
	} while (0)

resmgr_manager m;

__attribute__((noipa)) static void measure(int depth, long count) {
	resmgr_stack stack;
	resmgr_buffer b;
	BLANK(native_buffer, native);
	resmgr_buffer_desc *desc = NEW(buffer_desc, .size = 256, .usage = RESMGR_USAGE_VERTEX);
	if (depth > 0) {
		measure(depth - 1, count);
		OK(resmgr_flush(m));
		return;
	}
	TIME("stack", resmgr_capture_stack(&stack, NULL));
	TIME("create+release", (OK(resmgr_new_buffer(m, desc, NULL, 0, &b)), OK(resmgr_release(m, b))));
	OK(resmgr_new_buffer(m, desc, NULL, 0, &b));
	TIME("use", OK(resmgr_use_buffer(m, b, &native)));
	OK(resmgr_release(m, b));
}

int main(int count, char **words) {
	resmgr_device sim;
	OK(resmgr_open_device(NEW(device_options, .api = RESMGR_API_SIM), &sim));
	OK(resmgr_new_manager(sim, NULL, &m));
	measure(16, atol(words[count - 1]));
	return resmgr_close(m);
}
