// A test prints what VMA and the drop-in must agree on, and checks for itself what must hold for each.
#include <vk_mem_alloc.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(condition) \
	do { \
		if (!(condition)) { \
			fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
			exit(1); \
		} \
	} while (0)
#define OK(call) CHECK((call) == VK_SUCCESS)
#define SHOW(value) printf("%s: %lld\n", #value, (long long)(value))

constexpr VkDeviceSize KiB = 1 << 10, MiB = 1 << 20, GiB = 1 << 30;
constexpr VkMemoryPropertyFlags LOCAL = 1, VISIBLE = 2, COHERENT = 4, CACHED = 8, LAZY = 0x10, PROTECTED = 0x20, AMD = 0xc0;
constexpr VmaAllocationCreateFlags DEDICATED = VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT, NEVER = VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT,
	MAPPED = VMA_ALLOCATION_CREATE_MAPPED_BIT, UPPER = VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT, WITHIN = VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT,
	ALIAS = VMA_ALLOCATION_CREATE_CAN_ALIAS_BIT, IN_ORDER = VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT,
	AT_RANDOM = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT, OR_TRANSFER = VMA_ALLOCATION_CREATE_HOST_ACCESS_ALLOW_TRANSFER_INSTEAD_BIT,
	NAMED = VMA_ALLOCATION_CREATE_USER_DATA_COPY_STRING_BIT, LOWEST = VMA_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT,
	SMALLEST = VMA_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT, QUICKEST = VMA_ALLOCATION_CREATE_STRATEGY_MIN_TIME_BIT;

struct Random {
	uint64_t state;

	uint32_t below(uint64_t n) {
		state = state * 6364136223846793005 + 1442695040888963407;
		return uint32_t((state >> 33) % n);
	}
	bool one_in(uint32_t n) { return below(n) == 0; }
	uint32_t of(std::initializer_list<uint32_t> choices) { return choices.begin()[below(choices.size())]; }
};

template <class T> T vk(VkStructureType type) {
	T s{};
	s.sType = type;
	return s;
}

inline VkBufferCreateInfo buffer_info(VkDeviceSize size, VkBufferUsageFlags usage = 0) {
	auto info = vk<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
	info.size = size;
	info.usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
	return info;
}

inline VkImageCreateInfo image_info(uint32_t side, VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL, VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT) {
	auto info = vk<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
	info.imageType = VK_IMAGE_TYPE_2D;
	info.format = VK_FORMAT_R8G8B8A8_UNORM;
	info.extent = {side, side, 1};
	info.mipLevels = info.arrayLayers = 1;
	info.samples = VK_SAMPLE_COUNT_1_BIT;
	info.tiling = tiling;
	info.usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
	return info;
}

inline VmaAllocationCreateInfo with(VmaAllocationCreateFlags flags, VmaPool pool = VK_NULL_HANDLE) {
	VmaAllocationCreateInfo info{};
	info.flags = flags;
	info.pool = pool;
	return info;
}

inline VmaAllocationInfo2 about(VmaAllocator vma, VmaAllocation allocation) {
	VmaAllocationInfo2 info;
	vmaGetAllocationInfo2(vma, allocation, &info);
	return info;
}
