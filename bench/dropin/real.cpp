// VMA's functions are static here, so that they can be inlined, and do not clash with the drop-in's.
#define VMA_IMPLEMENTATION
#define VMA_CALL_PRE static inline
#include <vk_mem_alloc.h>

#include "loop.hpp"

const Side vma_side = this_side;
