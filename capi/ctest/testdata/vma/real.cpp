// VMA itself, which the drop-in is compared with.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
