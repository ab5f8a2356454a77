// Nothing is read that does not lie in one of the program's segments, whatever the table says.
#define _GNU_SOURCE
#include "gofunc.h"

#include <link.h>
#include <string.h>

extern char _cgo_topofstack[] __attribute__((weak, visibility("default"))); // exported by a Go program that uses cgo

// The start of runtime.pcHeader.
struct header {
	uint32_t magic, sizes;
	uintptr_t functions, files, unused, names_at, others_at[3], records_at;
};

struct slice {
	uintptr_t start, length, capacity;
};

// The start of runtime.moduledata.
struct module {
	uintptr_t header;
	struct slice names, others[3], records, index;
	uintptr_t buckets, least, most, text;
};

// The index has one for each function, by address, and one for the end of the last.
struct entry {
	uint32_t code_at, record_at;
};

// The start of runtime._func.
struct record {
	uint32_t code_at, name_at;
};

static int keep_first(struct dl_phdr_info *module, size_t size, void *into) {
	(void)size;
	*(struct dl_phdr_info *)into = (struct dl_phdr_info){.dlpi_addr = module->dlpi_addr, .dlpi_phdr = module->dlpi_phdr, .dlpi_phnum = module->dlpi_phnum};
	return 1;
}

static struct dl_phdr_info this_program(void) {
	struct dl_phdr_info program = {0};
	dl_iterate_phdr(keep_first, &program);
	return program;
}

bool rm_is_go(void) {
	struct dl_phdr_info program = this_program();
	for (const ElfW(Phdr) *p = program.dlpi_phdr; p < program.dlpi_phdr + program.dlpi_phnum; p++) {
		if (p->p_type != PT_NOTE || !p->p_vaddr || p->p_memsz < sizeof(ElfW(Nhdr)) + 4) continue;
		const ElfW(Nhdr) *note = (const void *)(program.dlpi_addr + p->p_vaddr);
		if (note->n_namesz == 4 && !memcmp(note + 1, "Go\0", 4)) return true;
	}
	return _cgo_topofstack;
}

// Reports whether a range lies in a readable segment that has these flags too.
static bool is_loaded(const struct dl_phdr_info *program, uintptr_t start, uintptr_t size, unsigned flags) {
	flags |= PF_R;
	for (const ElfW(Phdr) *p = program->dlpi_phdr; p < program->dlpi_phdr + program->dlpi_phnum; p++) {
		uintptr_t at = start - program->dlpi_addr - p->p_vaddr;
		if (p->p_type == PT_LOAD && (p->p_flags & flags) == flags && at < p->p_filesz && size <= p->p_filesz - at) return true;
	}
	return false;
}

static bool is_module(const struct dl_phdr_info *program, const struct module *m) {
	const struct header *h = (const void *)m->header;
	if (m->index.start != m->records.start || m->header % sizeof(uintptr_t) || m->index.start % sizeof(uint32_t)) return false;
	return is_loaded(program, m->header, sizeof *h, 0) && h->magic == 0xfffffff1 && m->names.start == m->header + h->names_at &&
	       m->records.start == m->header + h->records_at && m->index.length == h->functions + 1 &&
	       m->index.length <= m->records.length / sizeof(struct entry) && is_loaded(program, m->names.start, m->names.length, 0) &&
	       is_loaded(program, m->records.start, m->records.length, 0);
}

// No symbol leads to it in a stripped program, nor a section before Go 1.26.
static const struct module *find_module(const struct dl_phdr_info *program) {
	for (const ElfW(Phdr) *p = program->dlpi_phdr; p < program->dlpi_phdr + program->dlpi_phnum; p++) {
		if (p->p_type != PT_LOAD || p->p_flags != (PF_R | PF_W)) continue;
		uintptr_t start = program->dlpi_addr + p->p_vaddr, word = sizeof start;
		for (uintptr_t at = (start + word - 1) & -word; at + sizeof(struct module) <= start + p->p_filesz; at += word)
			if (is_module(program, (const void *)at)) return (const void *)at;
	}
	return NULL;
}

static bool is_named(const struct module *m, const struct entry *e, const char *name) {
	struct record r;
	if (e->record_at + sizeof r > m->records.length) return false;
	memcpy(&r, (const void *)(m->records.start + e->record_at), sizeof r);
	size_t size = strlen(name) + 1;
	return r.name_at + size <= m->names.length && !memcmp((const void *)(m->names.start + r.name_at), name, size);
}

size_t rm_go_functions(const char *const *names, size_t count, struct rm_go_function *into) {
	struct dl_phdr_info program = this_program();
	const struct module *m = rm_is_go() ? find_module(&program) : NULL;
	size_t found = 0;
	for (size_t n = 0; m && n < count; n++) {
		const struct entry *e = (const void *)m->index.start, *end = e + m->index.length - 1;
		while (e < end && !is_named(m, e, names[n])) e++;
		if (e >= end || !is_loaded(&program, m->text + e->code_at, e[1].code_at - e->code_at, PF_X)) continue;
		into[n] = (struct rm_go_function){(uint8_t *)(m->text + e->code_at), e[1].code_at - e->code_at};
		found++;
	}
	return found;
}
