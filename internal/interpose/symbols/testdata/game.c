#include <pthread.h>
#include <stdlib.h>

void probe(const char *label);
void shim(void (*next)(const char *), const char *label);
void driver_draw(const char *label);
void driver_call_back(void (*callback)(void));
void *driver_thread(void *label);
void plugin_load(void);

#include "inline.h"

// Once discarded by the linker, this is described at address 0, and is long enough to cover the rest.
void unused(void) { __asm__(".fill 32768, 1, 0"); }

static inline __attribute__((always_inline)) void middle(void) {
	for (volatile int i = 0; i < 1; i++) {
		inner(); // @middle
	}
}

static void __attribute__((noinline)) outer(void) {
	middle(); // @outer
}

static void callback(void) {
	probe("callback"); // @callback
}

static void *worker(void *label) {
	probe(label); // @worker
	return 0;
}

static void __attribute__((noinline)) descend(int depth) {
	static volatile int returns;
	if (depth) descend(depth - 1); else probe("deep"); // @descend
	returns++;
}

static void __attribute__((noinline, noreturn)) quit(void) {
	probe("noreturn"); // @quit
	exit(0);
}

static void __attribute__((noinline)) finish(void) {
	quit(); // @finish
}

static void join(void *(*run)(void *), char *label) {
	pthread_t thread;
	pthread_create(&thread, 0, run, label);
	pthread_join(thread, 0);
}

int main(void) {
	outer(); // @main:inlined
	shim(driver_draw, "interleaved"); // @main:interleaved
	driver_call_back(callback); // @main:callback
	plugin_load(); // @main:plugin
	join(worker, "thread");
	join(driver_thread, "driver");
	descend(30);
	finish(); // @main:noreturn
}
