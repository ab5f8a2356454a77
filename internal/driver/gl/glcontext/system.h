#include <stdint.h>

// A window system's two calls: which context is current, and where an entry point is.
typedef struct {
	void *current, *lookup;
} resmgr_gl_system;

// Finds the system that has a context current on this thread, and returns the context, or 0.
uintptr_t resmgr_gl_find(resmgr_gl_system *system);
uintptr_t resmgr_gl_current(resmgr_gl_system system);
void *resmgr_gl_lookup(resmgr_gl_system system, const char *name);
const char *resmgr_gl_version(void *glGetString);
void resmgr_gl_listen(void *glDebugMessageCallback, uintptr_t listener);
