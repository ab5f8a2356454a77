// A library may keep what it looks up in variables that are named as the functions. The dynamic linker binds those to
// the exports, which come first, and the library would then write to code. This binds them back.
#define _GNU_SOURCE
#include "gl.h"

#ifdef RM_GL
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

struct rebinding {
	bool found, write;                      // a first pass only finds the variables
	uintptr_t variable[RM_GL_MOST_EXPORTS]; // by the export that hides it, for libraries that use another's
};

static void rebind(struct rebinding *r, const uintptr_t *export, uintptr_t own, uintptr_t *slot) {
	// A program has a copy of each variable that it takes from a library, and this one was copied from the export.
	if ((uintptr_t)slot == own && *slot == *export) *slot = 0;
	if ((uintptr_t)slot == own || *slot != (uintptr_t)export) return;
	uintptr_t *first = &r->variable[*slot / RM_GL_STUB_BYTES % RM_GL_MOST_EXPORTS], page = (uintptr_t)getpagesize();
	if (!*first) *first = own;
	r->found = true;
	// The page stays writable, since another thread may be loading this very library.
	if (r->write && *first && mprotect((void *)((uintptr_t)slot & -page), page, PROT_READ | PROT_WRITE) == 0) *slot = own ? own : *first;
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *rebinding) {
	(void)size;
	uintptr_t base = module->dlpi_addr, symbols = 0, names = 0, entries = 0, bytes = 0, relative = 0;
	for (const ElfW(Phdr) *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++) {
		if (p->p_type != PT_DYNAMIC) continue;
		for (const ElfW(Dyn) *d = (void *)(base + p->p_vaddr); d->d_tag; d++) {
			uintptr_t value = d->d_un.d_val, address = value < base ? base + value : value; // ld.so has moved most
			if (d->d_tag == DT_SYMTAB) symbols = address;
			if (d->d_tag == DT_STRTAB) names = address;
			if (d->d_tag == DT_RELA) entries = address;
			if (d->d_tag == DT_RELASZ) bytes = value;
			if (d->d_tag == DT_RELACOUNT) relative = value;
		}
	}
	for (size_t i = relative; symbols && names && entries && i < bytes / sizeof(ElfW(Rela)); i++) {
		const ElfW(Rela) *entry = (const ElfW(Rela) *)entries + i;
		const ElfW(Sym) *symbol = (const ElfW(Sym) *)symbols + ELF64_R_SYM(entry->r_info);
		const void *export = ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? rm_gl_export((const char *)names + symbol->st_name) : NULL;
		if (export) rebind(rebinding, export, symbol->st_shndx ? base + symbol->st_value : 0, (uintptr_t *)(base + entry->r_offset));
	}
	return 0;
}

static int count_modules(struct dl_phdr_info *module, size_t size, void *count) {
	(void)size;
	*(unsigned long long *)count = module->dlpi_adds;
	return 1;
}

void rm_gl_rebind_variables(void) {
	RM_TIMED;
	static _Atomic unsigned long long done_at;
	unsigned long long loaded = 0;
	dl_iterate_phdr(count_modules, &loaded);
	if (loaded == done_at) return;
	struct rebinding r = {0};
	dl_iterate_phdr(visit_module, &r);
	r.write = true;
	if (r.found) dl_iterate_phdr(visit_module, &r);
	done_at = loaded;
}
#endif
