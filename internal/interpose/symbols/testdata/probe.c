// Stands in for the interposer: prints the modules, then its caller's stack.
#define _GNU_SOURCE
#include <execinfo.h>
#include <link.h>
#include <stdio.h>

static int print_module(struct dl_phdr_info *info, size_t size, void *data) {
	unsigned long start = -1, end = 0;
	for (int i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *h = &info->dlpi_phdr[i];
		if (h->p_type != PT_LOAD) continue;
		if (h->p_vaddr < start) start = h->p_vaddr;
		if (h->p_vaddr + h->p_memsz > end) end = h->p_vaddr + h->p_memsz;
	}
	unsigned long bias = info->dlpi_addr;
	printf("module %lu %lu %lu \"%s\"\n", bias, bias + start, bias + end, info->dlpi_name);
	return 0;
}

void probe(const char *label) {
	void *returns[64];
	int n = backtrace(returns, 64);
	dl_iterate_phdr(print_module, NULL);
	printf("stack %s", label);
	for (int i = 0; i < n; i++) printf(" %lu", (unsigned long)returns[i]);
	printf("\n");
	fflush(stdout);
}

void shim(void (*next)(const char *), const char *label) { next(label); }
