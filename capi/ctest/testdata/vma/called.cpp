// Prints the vma functions that were entered, of code that was compiled with -finstrument-functions.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void *entered[1 << 13];

extern "C" void __cyg_profile_func_enter(void *function, void *) {
	size_t i = uintptr_t(function) * 0x9e3779b97f4a7c15 >> 51;
	while (entered[i] && entered[i] != function) i = (i + 1) % (1 << 13);
	if (!entered[i]) entered[i] = function;
}

extern "C" void __cyg_profile_func_exit(void *, void *) {}

__attribute__((destructor)) static void print_entered() {
	for (void *function : entered) {
		Dl_info found;
		if (function && dladdr(function, &found) && found.dli_saddr == function && !strncmp(found.dli_sname, "vma", 3)) printf("# called %s\n", found.dli_sname);
	}
}
