// What the library's C gives to its Go. None of it leaves the library.
#ifndef RESMGR_PRIVATE_H
#define RESMGR_PRIVATE_H

#include <stdlib.h>

#include "resmgr.h"

// rm_set_error keeps a copy of the text for the calling thread.
void rm_set_error(const char *text, size_t length);

// A module is a file of code, as it is loaded.
typedef struct rm_module {
	char *path;
	uint64_t bias, start, end;
} rm_module;

// rm_modules lists the modules, or none if they are the same as last time. The caller frees the list and
// each path. Calls must not overlap.
size_t rm_modules(rm_module **list);

#endif
