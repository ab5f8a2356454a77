// VMA's configuration macros, and their defaults.

static_assert(sizeof(void *) == 8, "a handle needs 64 bits");

// Misuse is printed, and stops the program only if that has its own VMA_ASSERT.
#ifndef VMA_ASSERT
#define VMA_ASSERT(expr) ((void)0)
#endif
#ifndef VMA_ASSERT_LEAK
#define VMA_ASSERT_LEAK(expr) VMA_ASSERT(expr)
#endif
#if !defined(VMA_LEAK_LOG_FORMAT) && defined(VMA_DEBUG_LOG_FORMAT)
#define VMA_LEAK_LOG_FORMAT VMA_DEBUG_LOG_FORMAT
#endif

#if !defined(VMA_STATIC_VULKAN_FUNCTIONS) && !defined(VK_NO_PROTOTYPES)
#define VMA_STATIC_VULKAN_FUNCTIONS 1
// The file that this one replaces may have turned them off, in a program that does not link Vulkan's loader.
#define RESMGR_VMA_MAYBE_STATIC
#endif
#ifndef VMA_STATIC_VULKAN_FUNCTIONS
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#endif
#ifndef VMA_DYNAMIC_VULKAN_FUNCTIONS
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#endif
#ifndef VMA_EXTERNAL_MEMORY_WIN32 // VMA 3.1 lacks it
#define VMA_EXTERNAL_MEMORY_WIN32 0
#endif

#ifndef VMA_SYSTEM_ALIGNED_MALLOC
#define VMA_SYSTEM_ALIGNED_MALLOC(size, alignment) std::malloc(size)
#endif
#if !defined(VMA_SYSTEM_ALIGNED_FREE) && defined(VMA_SYSTEM_FREE)
#define VMA_SYSTEM_ALIGNED_FREE(pointer) VMA_SYSTEM_FREE(pointer)
#endif
#ifndef VMA_SYSTEM_ALIGNED_FREE
#define VMA_SYSTEM_ALIGNED_FREE(pointer) std::free(pointer)
#endif

#ifndef VMA_MIN_ALIGNMENT
#ifdef VMA_DEBUG_ALIGNMENT
#define VMA_MIN_ALIGNMENT VMA_DEBUG_ALIGNMENT
#else
#define VMA_MIN_ALIGNMENT 1
#endif
#endif
#ifndef VMA_DEBUG_MARGIN
#define VMA_DEBUG_MARGIN 0
#endif
#ifndef VMA_DEBUG_DETECT_CORRUPTION
#define VMA_DEBUG_DETECT_CORRUPTION 0
#endif
#ifndef VMA_DEBUG_INITIALIZE_ALLOCATIONS
#define VMA_DEBUG_INITIALIZE_ALLOCATIONS 0
#endif
#ifndef VMA_DEBUG_ALWAYS_DEDICATED_MEMORY
#define VMA_DEBUG_ALWAYS_DEDICATED_MEMORY 0
#endif
#ifndef VMA_DEBUG_MIN_BUFFER_IMAGE_GRANULARITY
#define VMA_DEBUG_MIN_BUFFER_IMAGE_GRANULARITY 1
#endif
#ifndef VMA_DEBUG_DONT_EXCEED_MAX_MEMORY_ALLOCATION_COUNT
#define VMA_DEBUG_DONT_EXCEED_MAX_MEMORY_ALLOCATION_COUNT 1
#endif
#ifndef VMA_DEBUG_DONT_EXCEED_HEAP_SIZE_WITH_ALLOCATION_SIZE
#define VMA_DEBUG_DONT_EXCEED_HEAP_SIZE_WITH_ALLOCATION_SIZE 1
#endif
#ifndef VMA_SMALL_HEAP_MAX_SIZE
#define VMA_SMALL_HEAP_MAX_SIZE (1024ull << 20)
#endif
#ifndef VMA_DEFAULT_LARGE_HEAP_BLOCK_SIZE
#define VMA_DEFAULT_LARGE_HEAP_BLOCK_SIZE (256ull << 20)
#endif
#ifndef VMA_MAPPING_HYSTERESIS_ENABLED
#define VMA_MAPPING_HYSTERESIS_ENABLED 1
#endif

// Which of the members of VmaVulkanFunctions the header has.
#define RESMGR_VMA_HAS_DEDICATED (VMA_DEDICATED_ALLOCATION || VMA_VULKAN_VERSION >= 1001000)
#define RESMGR_VMA_HAS_BIND2 (VMA_BIND_MEMORY2 || VMA_VULKAN_VERSION >= 1001000)
#define RESMGR_VMA_HAS_MAINTENANCE4 (VMA_KHR_MAINTENANCE4 || VMA_VULKAN_VERSION >= 1003000)

// A stack starts at the caller of a vma function, so that must keep its frame, even with link-time optimisation.
#ifdef _MSC_VER
#define RESMGR_VMA(type) extern "C" __declspec(noinline) VMA_CALL_PRE type VMA_CALL_POST
#else
#define RESMGR_VMA(type) extern "C" __attribute__((noinline)) VMA_CALL_PRE type VMA_CALL_POST
#endif

// What a call gives for a null pointer, a stale handle or another breach of the manual.
constexpr VkResult misused = VK_ERROR_VALIDATION_FAILED_EXT;

// Vulkan's own names for these are missing from older headers.
constexpr VkResult unknown_error = VkResult(-13);
constexpr VkMemoryPropertyFlags amd_coherent = 0x40, amd_uncached = 0x80;
constexpr uint64_t addressed_usage = 0x20000;

constexpr VkMemoryPropertyFlags device_local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, host_visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
	host_coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, host_cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
