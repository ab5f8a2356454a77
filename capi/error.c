// The message of each thread's last error. It lies on the heap, since a library that is opened
// with dlopen has room for only a little thread-local data.
#include <string.h>

#include "private.h"

#ifdef _WIN32
#include <windows.h>

static DWORD key;
static INIT_ONCE once = INIT_ONCE_STATIC_INIT;

static void WINAPI forget(void *text) { free(text); }

static BOOL CALLBACK make_key(INIT_ONCE *unused, void *argument, void **context) {
	(void)unused, (void)argument, (void)context;
	key = FlsAlloc(forget);
	return TRUE;
}

static char *kept(void) {
	InitOnceExecuteOnce(&once, make_key, NULL, NULL);
	return FlsGetValue(key);
}

static bool keep(char *text) { return FlsSetValue(key, text); }
#else
#include <pthread.h>

static pthread_key_t key;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void make_key(void) { pthread_key_create(&key, free); }

static char *kept(void) {
	pthread_once(&once, make_key);
	return pthread_getspecific(key);
}

static bool keep(char *text) { return pthread_setspecific(key, text) == 0; }
#endif

void rm_set_error(const char *text, size_t length) {
	char *old = kept(), *copy = calloc(length + 1, 1);
	if (copy) memcpy(copy, text, length);
	free(keep(copy) ? old : copy);
}

const char *resmgr_last_error(void) {
	const char *text = kept();
	return text ? text : "";
}
