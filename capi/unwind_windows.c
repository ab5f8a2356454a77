// Takes the caller's stack with the system's unwinder.
#include <string.h>
#include <windows.h>

#include <psapi.h>

#include "private.h"

__attribute__((noinline)) void resmgr_vma_capture_stack(resmgr_stack *stack, const void *caller) {
	enum { DEPTH = sizeof stack->returns / sizeof *stack->returns, MOST_SKIPPED = 4 };
	if (!stack) return;
	if (!caller) caller = __builtin_return_address(0);
	*stack = (resmgr_stack){{(uintptr_t)caller}};
	void *returns[DEPTH + MOST_SKIPPED];
	size_t count = RtlCaptureStackBackTrace(1, DEPTH + MOST_SKIPPED, returns, NULL), first = 0;
	while (first < count && returns[first] != caller) first++;
	for (size_t i = 0; i < DEPTH && first + i < count; i++) stack->returns[i] = (uintptr_t)returns[first + i];
}

size_t rm_modules(rm_module **list) {
	static HMODULE known[1024];
	HMODULE loaded[1024] = {0};
	DWORD bytes;
	size_t count = 0;
	if (!K32EnumProcessModules(GetCurrentProcess(), loaded, sizeof loaded, &bytes) || !memcmp(loaded, known, sizeof known)) return 0;
	memcpy(known, loaded, sizeof known);
	*list = calloc(1024, sizeof **list);
	for (size_t i = 0; *list && i < 1024 && loaded[i]; i++) {
		MODULEINFO info;
		wchar_t wide[1024];
		char path[3 * ARRAYSIZE(wide)];
		if (!K32GetModuleInformation(GetCurrentProcess(), loaded[i], &info, sizeof info) || !GetModuleFileNameW(loaded[i], wide, ARRAYSIZE(wide))) continue;
		if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL)) continue;
		uint64_t start = (uintptr_t)info.lpBaseOfDll;
		(*list)[count++] = (rm_module){_strdup(path), start, start, start + info.SizeOfImage};
	}
	return count;
}
