#define _GNU_SOURCE
#include "stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "gofunc.h"
#include "stream.h"

static _Atomic unsigned long long modules_told; // how many had ever been loaded, when they were last listed

static void forked(void) { modules_told = 0; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, forked); }

static int tell_module(struct dl_phdr_info *module, size_t size, void *loaded) {
	(void)size;
	*(unsigned long long *)loaded = module->dlpi_adds;
	if (module->dlpi_adds == modules_told) return 1;
	uint64_t low = UINT64_MAX, high = 0;
	for (const ElfW(Phdr) *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++) {
		if (p->p_type != PT_LOAD) continue;
		if (p->p_vaddr < low) low = p->p_vaddr;
		if (p->p_vaddr + p->p_memsz > high) high = p->p_vaddr + p->p_memsz;
	}
	char resolved[PATH_MAX];
	const char *path = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
	if ((*module->dlpi_name != '/') && realpath(path, resolved)) path = resolved;
	RM_SEND(".module", 0, path, strlen(path), module->dlpi_addr, module->dlpi_addr + low, module->dlpi_addr + high);
	return 0;
}

#ifdef __x86_64__
// Go's code has no unwind tables, so backtrace stops where a goroutine enters C. It has frame pointers, though.

static struct {
	int (*walk)(int (*visit)(void *, void *), void *);
	uintptr_t (*get)(void *, int);
	void *(*function)(void *);
} unwinder;

// Only a Go program needs it. backtrace has loaded it. Linking to it would put the system's copy into programs that bring their own.
static void find_unwinder(void) {
	void *library = rm_is_go() ? dlopen("libgcc_s.so.1", RTLD_LAZY | RTLD_NOLOAD) : NULL;
	if (!library) return;
	*(void **)&unwinder.walk = dlsym(library, "_Unwind_Backtrace");
	*(void **)&unwinder.get = dlsym(library, "_Unwind_GetGR");
	*(void **)&unwinder.function = dlsym(library, "_Unwind_FindEnclosingFunction");
}

static int keep_frame_pointer(void *frame, void *last) {
	enum { RBP = 6 };
	*(uintptr_t *)last = unwinder.get(frame, RBP);
	return 0;
}

// The frame pointer makes sure that the unwinder knows where that register is saved.
__attribute__((noinline)) static int add_goroutine(void **returns, int n) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (n == 0 || n == RM_MOST_FRAMES) return n;
	pthread_once(&once, find_unwinder);
	if (!unwinder.function || unwinder.function(returns[n - 1])) return n;
	void *frame[2] = {__builtin_frame_address(0)};
	unwinder.walk(keep_frame_pointer, frame);
	// Read by the kernel, since C that has called back into Go may end the chain in anything.
	for (pid_t self = getpid(); n < RM_MOST_FRAMES && frame[0]; returns[n++] = frame[1])
		if (process_vm_readv(self, &(struct iovec){frame, sizeof frame}, 1, &(struct iovec){frame[0], sizeof frame}, 1, 0) != sizeof frame) break;
	return n;
}
#else
#define add_goroutine(returns, n) (n)
#endif

void rm_tell_modules(void) {
	unsigned long long loaded = 0;
	dl_iterate_phdr(tell_module, &loaded);
	modules_told = loaded;
}

uint8_t rm_take_stack(uint64_t *into) {
	void *returns[RM_MOST_FRAMES];
	rm_tell_modules();
	int n = add_goroutine(returns, backtrace(returns, RM_MOST_FRAMES));
	for (int i = 0; i < n; i++) into[i] = (uintptr_t)returns[i];
	return (uint8_t)n;
}
