//go:build ignore

// Vulkan Memory Allocator's functions, versions 3.1 to 3.3, on resmgr.
//
// Compile this file in place of the one that defines VMA_IMPLEMENTATION, and link libresmgr. If that
// file sets configuration macros or includes volk, keep those lines and include this file after them.
//
// This side makes every Vulkan call, with the program's own function pointers, and chooses memory
// types. resmgr's Allocator decides which blocks there are and where each allocation lies, keeps the
// budgets, and remembers names and stacks. It calls back here to have a block made or freed.
//
// Like VMA, it uses no exceptions, RTTI or standard containers.

#undef VMA_IMPLEMENTATION
#if defined(AMD_VULKAN_MEMORY_ALLOCATOR_H) // the program has included it, by whatever path
#elif __has_include(<vk_mem_alloc.h>) || !__has_include(<vma/vk_mem_alloc.h>)
#include <vk_mem_alloc.h>
#else
#include <vma/vk_mem_alloc.h> // where the Vulkan SDK has it
#endif

#include <resmgr.h>

#ifdef VMA_CONFIGURATION_USER_INCLUDES_H
#include VMA_CONFIGURATION_USER_INCLUDES_H
#endif

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>
#include <thread>

#include "vma_bridge.h"

namespace resmgr_vma {

#include "vma/config.hpp"
#include "vma/host.hpp"
#include "vma/objects.hpp"
#include "vma/freed.hpp"
#include "vma/functions.hpp"
#include "vma/budget.hpp"
#include "vma/blocks.hpp"
#include "vma/census.hpp"
#include "vma/mapping.hpp"
#include "vma/corruption.hpp"
#include "vma/choice.hpp"
#include "vma/allocate.hpp"
#include "vma/resources.hpp"
#include "vma/pools.hpp"
#include "vma/defragment.hpp"
#include "vma/virtual.hpp"
#include "vma/json.hpp"
#include "vma/allocator.hpp"

} // namespace resmgr_vma
