// A program that configures VMA before it includes the drop-in. Stand-ins for volk and for Windows show that their functions work.
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include <stdio.h>

#define VOLK_HEADER_VERSION 1
static PFN_vkGetInstanceProcAddr vkGetInstanceProcAddr;
static PFN_vkGetDeviceProcAddr vkGetDeviceProcAddr;

typedef void *HANDLE, *HINSTANCE, *HWND, *HMONITOR, *SECURITY_ATTRIBUTES;
typedef const wchar_t *LPCWSTR;
typedef unsigned DWORD;
enum { FALSE, DUPLICATE_SAME_ACCESS };
static int open_handles, exports, asserted, logged;
static HANDLE GetCurrentProcess() { return &open_handles; }
static void CloseHandle(HANDLE) { open_handles--; }
static bool DuplicateHandle(HANDLE, HANDLE from, HANDLE, HANDLE *to, DWORD, int, DWORD) { return open_handles++, *to = from; }
#include <vulkan/vulkan_win32.h>

#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 0
#define VMA_DEBUG_ALWAYS_DEDICATED_MEMORY 1
#define VMA_MIN_ALIGNMENT 256
#define VMA_DEBUG_MARGIN 4
#define VMA_DEBUG_DETECT_CORRUPTION 1
#define VMA_ASSERT(expr) (asserted += !(expr))
#define VMA_LEAK_LOG_FORMAT(format, ...) (logged += snprintf(nullptr, 0, format, __VA_ARGS__) > 0)
#define VMA_IMPLEMENTATION
#include <resmgr_vma.cpp>

#include "mock.hpp"

static PFN_vkVoidFunction find_function(void *, const char *name) {
	static const VmaVulkanFunctions all = mock_functions();
#define GIVE(function) \
	if (!strcmp(name, #function)) return PFN_vkVoidFunction(all.function);
	RESMGR_VMA_CORE_FUNCTIONS(GIVE, GIVE)
	const PFN_vkGetMemoryWin32HandleKHR get = [](VkDevice, const VkMemoryGetWin32HandleInfoKHR *info, HANDLE *handle) { return exports++, open_handles++, *handle = info->memory, VK_SUCCESS; };
	return strcmp(name, "vkGetMemoryWin32HandleKHR") ? nullptr : PFN_vkVoidFunction(get);
}

int main() {
	CHECK(resmgr_vma_agree(RESMGR_VMA_REVISION + 1) == RESMGR_ERROR_INVALID && strstr(resmgr_last_error(), "another release"));
	reset_mock();
	vkGetInstanceProcAddr = [](VkInstance instance, const char *name) { return find_function(instance, name); };
	vkGetDeviceProcAddr = [](VkDevice device, const char *name) { return find_function(device, name); };
	VmaAllocatorCreateInfo info = on_mock(VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT, VK_API_VERSION_1_0);
	VmaVulkanFunctions functions{};
	info.pVulkanFunctions = &functions;
	VmaAllocator vma;
	CHECK(vmaCreateAllocator(&info, &vma) == VK_ERROR_INITIALIZATION_FAILED && !vma && asserted == 1);
	OK(vmaImportVulkanFunctionsFromVolk(&info, &functions));
	vma = open_allocator(info);

	const VkMemoryRequirements needs = {64, 4, 1};
	VmaAllocationCreateInfo where{};
	VmaAllocation alone, pooled[2];
	OK(vmaAllocateMemory(vma, &needs, &where, &alone, nullptr));
	CHECK(about(vma, alone).dedicatedMemory);
	for (int i = 0; i < 2; i++) {
		HANDLE handle;
		OK(vmaGetMemoryWin32Handle(vma, alone, nullptr, &handle));
		CHECK(handle == about(vma, alone).allocationInfo.deviceMemory && exports == 1);
		CloseHandle(handle);
	}
	vmaFreeMemory(vma, alone);
	CHECK(open_handles == 0);

	const VmaPoolCreateInfo pool = {1, VMA_POOL_CREATE_IGNORE_BUFFER_IMAGE_GRANULARITY_BIT, MiB, 0, 0, 0, 0, nullptr};
	OK(vmaCreatePool(vma, &pool, &where.pool));
	OK(vmaAllocateMemoryPages(vma, &needs, &where, 2, pooled, nullptr));
	CHECK(about(vma, pooled[1]).allocationInfo.offset == 256);

	// Only coherent memory has canaries. VMA itself gives VK_SUCCESS for any types, against its manual.
	CHECK(vmaCheckCorruption(vma, 1 | 4) == VK_ERROR_FEATURE_NOT_PRESENT);
	VmaAllocation overrun;
	VmaAllocationInfo at;
	where.flags = MAPPED;
	OK(vmaAllocateMemory(vma, &needs, &where, &overrun, &at));
	memset(at.pMappedData, 0, at.size + 1);
	vmaFreeMemory(vma, overrun);
	CHECK(asserted == 2);

	vmaDestroyAllocator(vma);
	CHECK(asserted == 3 && logged == 2);
}
