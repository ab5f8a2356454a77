// Who called.
#ifndef RM_STACK_H
#define RM_STACK_H

#include <stdint.h>

enum { RM_MOST_FRAMES = 48 };

// Sends the list of modules, if that has grown.
void rm_tell_modules(void);

// Stores the return addresses of this thread, innermost first, and returns how many. It calls rm_tell_modules first.
uint8_t rm_take_stack(uint64_t *into);

#endif
