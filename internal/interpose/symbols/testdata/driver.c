// Stands in for a driver that is called through the interposer, and calls it in turn.
#include <pthread.h>

void probe(const char *label);

static const char *pending;

static void first_use(void) { probe(pending); }

void driver_draw(const char *label) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pending = label;
	pthread_once(&once, first_use);
}

void driver_call_back(void (*callback)(void)) {
	callback(); // @driver_call_back
}

void *driver_thread(void *label) {
	probe(label); // @driver_thread
	return 0;
}
