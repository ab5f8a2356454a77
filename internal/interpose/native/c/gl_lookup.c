// The hook of dlsym, and the search for the functions behind the hooks.
#define _GNU_SOURCE
#include "gl.h"

#ifdef RM_GL
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

// A sanitizer's runtime calls dlsym before it can check anything, and before libc's functions can be called through it.
#if __has_attribute(disable_sanitizer_instrumentation)
#define EARLY __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "thread", "undefined")))
#else
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
#endif

// dlsym tells its caller by the return address. So the hook asks rm_gl_route where to go, and jumps there with the
// stack as it was, and that address as a third argument.
#ifdef __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#define DLSYM \
	"endbr64\n subq $24, %rsp\n .cfi_adjust_cfa_offset 24\n movq %rdi, (%rsp)\n movq %rsi, 8(%rsp)\n movq 24(%rsp), %rdx\n" \
	"call rm_gl_route\n" \
	"movq (%rsp), %rdi\n movq 8(%rsp), %rsi\n addq $24, %rsp\n .cfi_adjust_cfa_offset -24\n movq (%rsp), %rdx\n jmp *%rax\n"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#define DLSYM \
	"hint 34\n stp x29, x30, [sp, -32]!\n .cfi_def_cfa_offset 32\n .cfi_offset 29, -32\n .cfi_offset 30, -24\n mov x29, sp\n" \
	"stp x0, x1, [sp, 16]\n mov x2, x30\n bl rm_gl_route\n mov x16, x0\n ldp x0, x1, [sp, 16]\n" \
	"ldp x29, x30, [sp], 32\n .cfi_restore 29\n .cfi_restore 30\n .cfi_def_cfa_offset 0\n mov x2, x30\n br x16\n"
#endif

__asm__(".pushsection .text\n .balign 16\n .globl dlsym\n .type dlsym, %function\n dlsym:\n .cfi_startproc\n" DLSYM
        ".cfi_endproc\n .size dlsym, . - dlsym\n .popsection\n");

typedef void *lookup(void *handle, const char *name);

EARLY static void *libc_dlsym(void *handle, const char *name) {
	static lookup *_Atomic real;
	if (!real) real = (lookup *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
	void *volatile found = real(handle, name); // no tail call: RTLD_NEXT is to start from this library
	return found;
}

// That is libc's, or another preload's hook.
EARLY static lookup *next_dlsym(void) {
	static lookup *_Atomic next;
	if (!next) next = (lookup *)libc_dlsym(RTLD_NEXT, "dlsym");
	return next;
}

struct module {
	const void *address; // to look for, or null to go by index
	int index, passed;   // the order of loading, which for the program and its preloads is that of searching
	char path[PATH_MAX]; // empty for the program
};

static int match_module(struct dl_phdr_info *info, size_t size, void *wanted) {
	(void)size;
	struct module *m = wanted;
	bool found = !m->address && m->index == m->passed;
	for (const ElfW(Phdr) *p = info->dlpi_phdr; m->address && p < info->dlpi_phdr + info->dlpi_phnum; p++)
		found |= p->p_type == PT_LOAD && (uintptr_t)m->address - info->dlpi_addr - p->p_vaddr < p->p_memsz;
	if (found) snprintf(m->path, sizeof m->path, "%s", info->dlpi_name);
	m->index = found ? m->passed : m->index;
	m->passed++;
	return found;
}

static bool find_module(struct module *m, const void *address, int index) {
	m->address = address, m->index = index, m->passed = 0;
	return dl_iterate_phdr(match_module, m);
}

static int index_of(const void *address) {
	struct module m;
	return address && find_module(&m, address, -1) ? m.index : -1;
}

// Looks in a library and in those that it needs.
static void *search(const struct module *m, const char *name) {
	void *library = *m->path ? dlopen(m->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	if (!library) return NULL;
	void *found = libc_dlsym(library, name);
	dlclose(library);
	return rm_gl_is_hook(found) ? NULL : found;
}

void *rm_gl_behind(const char *name) {
	struct module m;
	void *found = libc_dlsym(RTLD_NEXT, name);
	// A plug-in that was opened with RTLD_LOCAL binds to the exports, though its GL is in no scope of this library's.
	for (int i = index_of(rm_gl_function) + 1; !found && find_module(&m, NULL, i); i++) found = search(&m, name);
	if (found && find_module(&m, found, -1)) dlopen(m.path, RTLD_LAZY | RTLD_NOLOAD);
	dlerror();
	return found;
}

void *rm_gl_beside(const void *other, const char *name) {
	struct module m;
	void *found = find_module(&m, other, -1) ? search(&m, name) : NULL;
	return found ? found : rm_gl_behind(name);
}

bool rm_gl_in_driver(const void *address) {
	static const char *const starts[] = {"libGL.so", "libGLX", "libEGL", "libGLESv", "libGLdispatch", "libOpenGL.so", "libnvidia-", "libgallium"};
	struct module m;
	if (!find_module(&m, address, -1)) return false;
	const char *slash = strrchr(m.path, '/'), *file = slash ? slash + 1 : m.path;
	for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
		if (strncmp(file, starts[i], strlen(starts[i])) == 0) return true;
	return strstr(file, "_dri.so");
}

// Fails as dlsym does, for a name that nothing behind this library has.
static void *absent(void *handle, const char *name) {
	(void)handle;
	return libc_dlsym(RTLD_NEXT, name);
}

// Reports whether RTLD_NEXT would lead a caller to an export with nothing behind it.
static bool next_misleads(const char *name, const void *caller) {
	struct module m;
	int from = index_of(caller), own = index_of(rm_gl_function);
	if (from < 0 || from >= own || libc_dlsym(RTLD_NEXT, name)) return false;
	for (int i = from + 1; i < own && find_module(&m, NULL, i); i++)
		if (index_of(search(&m, name)) == i) return false;
	return true;
}

static void *look_up_hooked(void *handle, const char *name, const void *caller) {
	rm_gl_rebind_variables();
	void *found = next_dlsym()(handle, name), *hook = NULL;
	if (rm_gl_is_hook(found)) {
		struct module m;
		void *behind = libc_dlsym(RTLD_NEXT, name);
		hook = behind ? found : NULL;
		// The default scope of a plug-in goes on with its own libraries.
		if (!behind && handle == RTLD_DEFAULT && find_module(&m, caller, -1)) behind = search(&m, name);
		if (!(found = behind)) return absent(handle, name);
	}
	if (rm_gl_in_driver(caller)) return found;
	return hook ? hook : rm_gl_hook(rm_gl_function(name), found);
}

EARLY __attribute__((used)) void *rm_gl_route(void *handle, const char *name, const void *caller) {
	lookup *next = next_dlsym();
	const char *gl = name && *name == 'e' ? name + 1 : name;
	if (!gl || gl[0] != 'g' || gl[1] != 'l' || gl[2] < 'A' || gl[2] > 'Z' || !rm_gl_function(name)) return next;
	if (handle != RTLD_NEXT) return look_up_hooked;
	return next_misleads(name, caller) ? absent : next;
}
#endif
