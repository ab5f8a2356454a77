// Who called.
#ifndef RM_STACK_H
#define RM_STACK_H

#include <stdint.h>

enum { RM_MOST_FRAMES = 48 };

// Stores the return addresses of this thread, innermost first, and returns how many. It first sends the list of modules, if that has grown.
uint8_t rm_take_stack(uint64_t *into);

#endif
