// The functions of a Go program, from the table that its runtime needs, and strip therefore leaves.
#ifndef RM_GOFUNC_H
#define RM_GOFUNC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rm_go_function {
	uint8_t *code;
	size_t size;
};

// Reports whether Go's linker made the program.
bool rm_is_go(void);

// Looks up each name in the program, and returns how many it has. It knows the table of Go 1.20 and later.
size_t rm_go_functions(const char *const *names, size_t count, struct rm_go_function *into);

#endif
