// Plays a seeded sequence of calls on a real driver, with validation on. Usage: random SEED STEPS MINOR-VERSION EXECUTES
// Where an allocation lies is each library's own choice, so that is checked and not printed.
#include "check.hpp"

#include <algorithm>

static Random dice;
static bool executes;
static VkInstance instance;
static VkDevice device;
static VkQueue queue;
static VkCommandPool command_pool;
static VkCommandBuffer commands;
static VkDebugUtilsMessengerEXT messenger;
static VmaAllocator vma;
static const VkPhysicalDeviceMemoryProperties *memory;
static const VkPhysicalDeviceProperties *properties;
static VmaStatistics blocks_seen; // by the callbacks

struct Item {
	VmaAllocation allocation;
	VkBuffer buffer;
	VkImage image;
	VkBufferCreateInfo buffer_info;
	VkImageCreateInfo image_info;
	VkDeviceSize alignment;
	VmaPool pool;
	VkMemoryPropertyFlags flags;
	bool mappable, doomed;
	uint32_t maps, content; // the seed of a buffer's bytes, or 0
};

constexpr VkDeviceSize largest = 192 * KiB;
static std::vector<Item> items;
static std::vector<VmaPool> pools;
static Item staging;

static VKAPI_ATTR VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT, const VkDebugUtilsMessengerCallbackDataEXT *data, void *) {
	fprintf(stderr, "validation: %s\n", data->pMessage);
	_Exit(1);
}

static void open_device(uint32_t version) {
	auto app = vk<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
	app.apiVersion = version;
	const char *layer = "VK_LAYER_KHRONOS_validation", *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
	const VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &app, 1, &layer, 1, &extension};
	OK(vkCreateInstance(&instance_info, nullptr, &instance));
	const VkDebugUtilsMessengerCreateInfoEXT listen = {VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT, nullptr, 0,
		VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT, VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, on_message, nullptr};
	OK(PFN_vkCreateDebugUtilsMessengerEXT(vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &listen, nullptr, &messenger));
	VkPhysicalDevice gpu;
	uint32_t count = 1;
	CHECK(vkEnumeratePhysicalDevices(instance, &count, &gpu) >= 0 && count == 1);
	const float priority = 1;
	const VkDeviceQueueCreateInfo queue_info = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
	auto device_info = vk<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
	device_info.queueCreateInfoCount = 1;
	device_info.pQueueCreateInfos = &queue_info;
	OK(vkCreateDevice(gpu, &device_info, nullptr, &device));
	vkGetDeviceQueue(device, 0, 0, &queue);
	const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, 0};
	OK(vkCreateCommandPool(device, &pool_info, nullptr, &command_pool));
	const VkCommandBufferAllocateInfo commands_info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
	OK(vkAllocateCommandBuffers(device, &commands_info, &commands));

	const VmaDeviceMemoryCallbacks callbacks = {
		[](VmaAllocator, uint32_t, VkDeviceMemory, VkDeviceSize size, void *) { blocks_seen.blockCount++, blocks_seen.blockBytes += size; },
		[](VmaAllocator, uint32_t, VkDeviceMemory, VkDeviceSize size, void *) { blocks_seen.blockCount--, blocks_seen.blockBytes -= size; }, nullptr};
	VmaAllocatorCreateInfo info{};
	info.instance = instance;
	info.physicalDevice = gpu;
	info.device = device;
	info.vulkanApiVersion = version;
	info.preferredLargeHeapBlockSize = 2 * MiB; // so that there are many
	info.pDeviceMemoryCallbacks = &callbacks;
	OK(vmaCreateAllocator(&info, &vma));
	VmaAllocatorInfo told;
	vmaGetAllocatorInfo(vma, &told);
	CHECK(told.instance == instance && told.physicalDevice == gpu && told.device == device);
	vmaGetMemoryProperties(vma, &memory);
	vmaGetPhysicalDeviceProperties(vma, &properties);
	printf("%s, with %u types\n", properties->deviceName, memory->memoryTypeCount);
}

static void close_device() {
	vmaDestroyAllocator(vma);
	CHECK(blocks_seen.blockCount == 0 && blocks_seen.blockBytes == 0);
	vkDestroyCommandPool(device, command_pool, nullptr);
	vkDestroyDevice(device, nullptr);
	PFN_vkDestroyDebugUtilsMessengerEXT(vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger, nullptr);
	vkDestroyInstance(instance, nullptr);
}

static void copy_on_gpu(VkBuffer from, VkBuffer to, VkDeviceSize size) {
	if (!executes) return;
	const auto begin = vk<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
	OK(vkBeginCommandBuffer(commands, &begin));
	const VkBufferCopy all = {0, 0, size};
	vkCmdCopyBuffer(commands, from, to, 1, &all);
	OK(vkEndCommandBuffer(commands));
	auto submit = vk<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
	submit.commandBufferCount = 1;
	submit.pCommandBuffers = &commands;
	OK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
	OK(vkQueueWaitIdle(queue));
}

static const char *content(uint32_t seed) {
	static std::vector<char> noise;
	for (Random r{1}; noise.size() < largest + 4096;) noise.push_back(char(r.below(256)));
	return &noise[seed];
}

static void *staged() { return about(vma, staging.allocation).allocationInfo.pMappedData; }

static void write(Item &item) {
	const VkDeviceSize size = item.buffer_info.size, cut = dice.below(size);
	const char *bytes = content(item.content = 1 + dice.below(4000));
	const uint32_t way = item.mappable ? dice.below(4) : 0;
	void *mapped;
	if (way == 0) {
		memcpy(staged(), bytes, size);
		copy_on_gpu(staging.buffer, item.buffer, size);
	} else if (way == 1) {
		// Without this VMA would flush what it has just unmapped, which Vulkan forbids.
		if (!(item.flags & COHERENT)) OK(vmaMapMemory(vma, item.allocation, &mapped));
		OK(vmaCopyMemoryToAllocation(vma, bytes, item.allocation, 0, cut));
		OK(vmaCopyMemoryToAllocation(vma, bytes + cut, item.allocation, cut, size - cut));
		if (!(item.flags & COHERENT)) vmaUnmapMemory(vma, item.allocation);
	} else {
		OK(vmaMapMemory(vma, item.allocation, &mapped));
		memcpy(mapped, bytes, size);
		const VmaAllocation twice[] = {item.allocation, item.allocation};
		const VkDeviceSize offsets[] = {0, cut}, sizes[] = {cut, VK_WHOLE_SIZE};
		OK(way == 2 ? vmaFlushAllocation(vma, item.allocation, 0, size) : vmaFlushAllocations(vma, 2, twice, offsets, sizes));
		vmaUnmapMemory(vma, item.allocation);
	}
}

static void verify(const Item &item, uint32_t way) {
	const VkDeviceSize size = item.buffer_info.size;
	void *bytes = staged();
	if (!item.mappable) way = 0;
	if (way == 0) {
		copy_on_gpu(item.buffer, staging.buffer, size);
	} else if (way == 1) {
		OK(vmaCopyAllocationToMemory(vma, item.allocation, 0, bytes, size));
	} else {
		OK(vmaMapMemory(vma, item.allocation, &bytes));
		CHECK(bytes == about(vma, item.allocation).allocationInfo.pMappedData);
		OK(way == 2 ? vmaInvalidateAllocation(vma, item.allocation, 0, VK_WHOLE_SIZE) : vmaInvalidateAllocations(vma, 1, &item.allocation, nullptr, nullptr));
	}
	CHECK(!executes || memcmp(bytes, content(item.content), size) == 0);
	if (way >= 2) vmaUnmapMemory(vma, item.allocation);
}

static void show(const Item &item) {
	const VmaAllocationInfo2 all = about(vma, item.allocation);
	VmaAllocationInfo info;
	vmaGetAllocationInfo(vma, item.allocation, &info);
	CHECK(info.deviceMemory == all.allocationInfo.deviceMemory && info.offset == all.allocationInfo.offset);
	CHECK(info.offset % item.alignment == 0 && info.offset + info.size <= all.blockSize);
	CHECK(!all.dedicatedMemory || all.blockSize == info.size);
	printf("  type %u, flags %x, size %lu, dedicated %d, mapped %d, data %p, name %s\n", info.memoryType, item.flags, info.size, all.dedicatedMemory,
		info.pMappedData != nullptr, info.pUserData, info.pName ? info.pName : "none");
}

static VmaAllocationCreateInfo draw_wishes(bool described) {
	VmaAllocationCreateInfo where{};
	where.usage = VmaMemoryUsage(described && dice.one_in(2) ? 7 + dice.below(3) : dice.below(dice.one_in(8) ? 7 : 6));
	where.flags = dice.of({0, 0, IN_ORDER, AT_RANDOM, IN_ORDER | OR_TRANSFER, AT_RANDOM | OR_TRANSFER});
	if ((where.flags || where.usage < 7) && dice.one_in(3)) where.flags |= MAPPED;
	if (dice.one_in(12)) where.flags |= DEDICATED;
	where.flags |= dice.of({0, 0, 0, 0, 0, 0, 0, 0, LOWEST, SMALLEST, QUICKEST, WITHIN, ALIAS, NAMED});
	where.pUserData = where.flags & NAMED ? (void *)"named at birth" : (void *)uintptr_t(dice.below(3));
	if (dice.one_in(6)) where.requiredFlags = dice.of({LOCAL, VISIBLE, VISIBLE | CACHED, LOCAL | VISIBLE});
	if (dice.one_in(4)) where.preferredFlags = dice.below(16);
	if (dice.one_in(8)) where.memoryTypeBits = dice.below(64);
	if (!pools.empty() && dice.one_in(4)) where = with(where.flags & ~(NAMED | WITHIN), pools[dice.below(pools.size())]);
	return where;
}

static void keep(Item item, const VmaAllocationCreateInfo &where) {
	vmaGetAllocationMemoryProperties(vma, item.allocation, &item.flags);
	item.mappable = (item.flags & VISIBLE) && (where.usage < 7 || (where.flags & (IN_ORDER | AT_RANDOM)));
	item.pool = where.pool;
	items.push_back(item);
	show(item);
}

// A driver may prefer dedicated memory for any object, and only what has none can have aliases.
static bool can_alias(const Item &item, const VmaAllocationCreateInfo &where) { return (where.flags & ALIAS) || !about(vma, item.allocation).dedicatedMemory; }

static void make_buffer() {
	Item item{};
	item.buffer_info = buffer_info(1 + dice.below(largest >> dice.below(12)), dice.of({0, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT}));
	VkBufferCreateInfo &info = item.buffer_info;
	const uint32_t way = dice.below(6);
	VmaAllocationCreateInfo where = draw_wishes(way != 0);
	uint32_t type = 0;
	if (way != 0 && !where.pool && vmaFindMemoryTypeIndexForBufferInfo(vma, &info, &where, &type) == VK_SUCCESS) SHOW(type);
	item.alignment = way == 1 ? 4096 : 1;
	if (way == 2) where.flags |= VMA_ALLOCATION_CREATE_DONT_BIND_BIT;
	if (way == 0) OK(vkCreateBuffer(device, &info, nullptr, &item.buffer));
	const VkResult result = way == 0 ? vmaAllocateMemoryForBuffer(vma, item.buffer, &where, &item.allocation, nullptr)
		: way == 1 ? vmaCreateBufferWithAlignment(vma, &info, &where, item.alignment, &item.buffer, &item.allocation, nullptr)
		: vmaCreateBuffer(vma, &info, &where, &item.buffer, &item.allocation, nullptr);
	printf("buffer, way %u: %d\n", way, result);
	if (result != VK_SUCCESS) {
		CHECK(!item.allocation && (way == 0 || !item.buffer));
		return vmaDestroyBuffer(vma, item.buffer, item.allocation);
	}
	if (way == 0) OK(vmaBindBufferMemory(vma, item.allocation, item.buffer));
	if (way == 2) OK(vmaBindBufferMemory2(vma, item.allocation, 0, item.buffer, nullptr));
	keep(item, where);
	write(items.back());
	if (way == 3 && can_alias(item, where)) {
		Item alias = items.back();
		OK(dice.one_in(2) ? vmaCreateAliasingBuffer(vma, item.allocation, &info, &alias.buffer) : vmaCreateAliasingBuffer2(vma, item.allocation, 0, &info, &alias.buffer));
		verify(alias, 0);
		vmaDestroyBuffer(vma, alias.buffer, VK_NULL_HANDLE);
	}
}

static void make_image() {
	Item item{};
	const uint32_t side = 1 + dice.below(150), way = dice.below(4);
	VkImageCreateInfo &info = item.image_info = image_info(side, dice.one_in(4) ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL);
	VmaAllocationCreateInfo where = draw_wishes(way != 0);
	where.pool = VK_NULL_HANDLE; // a pool's type need not suit an image
	item.alignment = 1;
	uint32_t type = 0;
	if (way != 0 && vmaFindMemoryTypeIndexForImageInfo(vma, &info, &where, &type) == VK_SUCCESS) SHOW(type);
	if (way == 1) where.flags |= VMA_ALLOCATION_CREATE_DONT_BIND_BIT;
	if (way == 0) OK(vkCreateImage(device, &info, nullptr, &item.image));
	const VkResult result = way == 0 ? vmaAllocateMemoryForImage(vma, item.image, &where, &item.allocation, nullptr) : vmaCreateImage(vma, &info, &where, &item.image, &item.allocation, nullptr);
	printf("image, way %u: %d\n", way, result);
	if (result != VK_SUCCESS) return vmaDestroyImage(vma, item.image, item.allocation);
	if (way == 0) OK(vmaBindImageMemory(vma, item.allocation, item.image));
	if (way == 1) OK(vmaBindImageMemory2(vma, item.allocation, 0, item.image, nullptr));
	keep(item, where);
	if (way == 2 && can_alias(item, where)) {
		VkImage alias;
		OK(dice.one_in(2) ? vmaCreateAliasingImage(vma, item.allocation, &info, &alias) : vmaCreateAliasingImage2(vma, item.allocation, 0, &info, &alias));
		vmaDestroyImage(vma, alias, VK_NULL_HANDLE);
	}
}

static void make_pages() {
	const VkDeviceSize size = 4 * (1 + dice.below(8 * KiB));
	const VkMemoryRequirements needs = {size, VkDeviceSize(1) << dice.below(13), ~0u};
	const VmaAllocationCreateInfo where = draw_wishes(false);
	const size_t count = 1 + dice.below(4);
	VmaAllocation pages[4];
	VmaAllocationInfo infos[4];
	uint32_t type = 0;
	if (vmaFindMemoryTypeIndex(vma, needs.memoryTypeBits, &where, &type) == VK_SUCCESS) SHOW(type);
	const VkResult result = count == 1 ? vmaAllocateMemory(vma, &needs, &where, pages, infos) : vmaAllocateMemoryPages(vma, &needs, &where, count, pages, infos);
	printf("%zu pages: %d\n", count, result);
	for (size_t i = 0; i < count && result == VK_SUCCESS; i++) {
		Item item{};
		item.allocation = pages[i];
		item.alignment = needs.alignment;
		CHECK(infos[i].offset == about(vma, pages[i]).allocationInfo.offset && infos[i].memoryType == infos[0].memoryType);
		keep(item, where);
	}
}

static void destroy_object(Item &item) {
	for (; item.maps > 0; item.maps--) vmaUnmapMemory(vma, item.allocation);
	vkDestroyBuffer(device, item.buffer, nullptr);
	vkDestroyImage(device, item.image, nullptr);
}

static void destroy(size_t i) {
	Item item = items[i];
	items.erase(items.begin() + i);
	if (!item.allocation) return; // a defragmentation has destroyed it
	for (; item.maps > 0; item.maps--) vmaUnmapMemory(vma, item.allocation);
	const VmaAllocation pages[] = {VK_NULL_HANDLE, item.allocation};
	if (item.buffer) return vmaDestroyBuffer(vma, item.buffer, item.allocation);
	if (item.image) return vmaDestroyImage(vma, item.image, item.allocation);
	i % 2 ? vmaFreeMemory(vma, item.allocation) : vmaFreeMemoryPages(vma, 2, pages);
}

static void change(Item &item) {
	void *mapped;
	const uint32_t what = dice.below(6);
	if (what == 0) vmaSetAllocationName(vma, item.allocation, dice.one_in(3) ? nullptr : "renamed");
	if (what == 1) vmaSetAllocationUserData(vma, item.allocation, (void *)uintptr_t(dice.below(100)));
	if (what == 2 && item.mappable && vmaMapMemory(vma, item.allocation, &mapped) == VK_SUCCESS) item.maps++;
	if (what == 3 && item.maps > 0) vmaUnmapMemory(vma, item.allocation), item.maps--;
	if (what == 4 && item.buffer) write(item);
	if (what == 5 && item.buffer) verify(item, dice.below(4));
	show(item);
}

static void change_pools() {
	if (pools.size() == 4) {
		for (size_t i = items.size(); i-- > 0;) {
			if (items[i].pool == pools[0]) destroy(i);
		}
		vmaDestroyPool(vma, pools[0]);
		pools.erase(pools.begin());
	}
	const VkBufferCreateInfo sample = buffer_info(1, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
	VmaAllocationCreateInfo where{};
	where.usage = VmaMemoryUsage(1 + dice.below(4));
	VmaPoolCreateInfo info{};
	OK(vmaFindMemoryTypeIndexForBufferInfo(vma, &sample, &where, &info.memoryTypeIndex));
	info.flags = dice.of({0, 0, VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT});
	info.blockSize = dice.of({0, 256 * KiB, 300'000});
	info.minBlockCount = info.blockSize ? dice.below(3) : 0;
	info.minAllocationAlignment = dice.of({0, 1024});
	VmaPool pool;
	OK(vmaCreatePool(vma, &info, &pool));
	pools.push_back(pool);
	if (dice.one_in(2)) vmaSetPoolName(vma, pool, "a pool");
}

static void move(VmaDefragmentationMove &m) {
	const auto found = std::find_if(items.begin(), items.end(), [&](const Item &item) { return item.allocation == m.srcAllocation; });
	const VmaAllocationInfo from = about(vma, m.srcAllocation).allocationInfo, to = about(vma, m.dstTmpAllocation).allocationInfo;
	CHECK(m.operation == VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY && from.size == to.size && from.memoryType == to.memoryType);
	if (found == items.end() || found->content % 7 == 3) {
		m.operation = VMA_DEFRAGMENTATION_MOVE_OPERATION_IGNORE;
		return;
	}
	Item &item = *found, old = item;
	if (item.doomed) {
		m.operation = VMA_DEFRAGMENTATION_MOVE_OPERATION_DESTROY;
		item.allocation = VK_NULL_HANDLE;
	} else if (item.buffer) {
		OK(vmaCreateAliasingBuffer(vma, m.dstTmpAllocation, &item.buffer_info, &item.buffer));
		copy_on_gpu(old.buffer, item.buffer, item.buffer_info.size);
	} else if (item.image) {
		OK(vmaCreateAliasingImage(vma, m.dstTmpAllocation, &item.image_info, &item.image));
	}
	if (!item.doomed) old.maps = 0; // they move with it
	destroy_object(old);
}

static void defragment() {
	VmaDefragmentationInfo info{};
	info.flags = dice.of({0, 1, 2, 4});
	info.pool = !pools.empty() && dice.one_in(2) ? pools[dice.below(pools.size())] : VK_NULL_HANDLE;
	info.maxAllocationsPerPass = dice.of({0, 20});
	info.maxBytesPerPass = dice.of({0, 512 * KiB});
	for (Item &item : items) item.doomed = dice.one_in(20);
	VmaDefragmentationContext context;
	const VkResult begun = vmaBeginDefragmentation(vma, &info, &context);
	SHOW(begun);
	const VmaStatistics before = blocks_seen;
	VmaDefragmentationStats counted{}, told{};
	VmaDefragmentationPassMoveInfo pass;
	while (begun == VK_SUCCESS && vmaBeginDefragmentationPass(vma, context, &pass) == VK_INCOMPLETE) {
		VkDeviceSize bytes = 0;
		for (uint32_t i = 0; i < pass.moveCount; i++) {
			const VkDeviceSize size = about(vma, pass.pMoves[i].srcAllocation).allocationInfo.size;
			bytes += size;
			move(pass.pMoves[i]);
			if (pass.pMoves[i].operation == VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY) counted.allocationsMoved++, counted.bytesMoved += size;
		}
		CHECK(pass.moveCount > 0 && pass.moveCount - 1 <= info.maxAllocationsPerPass - 1 && bytes - 1 <= info.maxBytesPerPass - 1);
		if (vmaEndDefragmentationPass(vma, context, &pass) == VK_SUCCESS) break;
	}
	if (begun == VK_SUCCESS) vmaEndDefragmentation(vma, context, &told);
	CHECK(told.allocationsMoved == counted.allocationsMoved && told.bytesMoved == counted.bytesMoved);
	printf("# moved %u, and freed %lu bytes of blocks\n", told.allocationsMoved, before.blockBytes - blocks_seen.blockBytes);
	for (size_t i = items.size(); i-- > 0;) {
		if (items[i].doomed) destroy(i);
	}
	for (const Item &item : items) {
		show(item);
		if (item.buffer) verify(item, item.content % 4);
	}
}

static void show(const char *what, uint32_t i, const VmaDetailedStatistics &s) {
	printf("%s %u: %u allocations of %lu bytes, from %lu to %lu\n", what, i, s.statistics.allocationCount, s.statistics.allocationBytes, s.allocationSizeMin, s.allocationSizeMax);
	const VkDeviceSize unused = s.statistics.blockBytes - s.statistics.allocationBytes;
	CHECK(s.statistics.allocationBytes <= s.statistics.blockBytes && s.unusedRangeSizeMax <= unused && (s.unusedRangeCount == 0) == (unused == 0));
}

static void take_stock() {
	VmaTotalStatistics s;
	VmaBudget budgets[VK_MAX_MEMORY_HEAPS];
	vmaCalculateStatistics(vma, &s);
	vmaGetHeapBudgets(vma, budgets);
	show("total", 0, s.total);
	CHECK(s.total.statistics.blockCount == blocks_seen.blockCount && s.total.statistics.blockBytes == blocks_seen.blockBytes);
	for (uint32_t i = 0; i < memory->memoryTypeCount; i++) show("type", i, s.memoryType[i]);
	for (uint32_t i = 0; i < memory->memoryHeapCount; i++) {
		show("heap", i, s.memoryHeap[i]);
		CHECK(!memcmp(&budgets[i].statistics, &s.memoryHeap[i].statistics, sizeof(VmaStatistics)) && budgets[i].usage == budgets[i].statistics.blockBytes);
		SHOW(budgets[i].budget);
	}
	for (uint32_t i = 0; i < pools.size(); i++) {
		VmaStatistics brief;
		const char *name;
		vmaGetPoolStatistics(vma, pools[i], &brief);
		vmaCalculatePoolStatistics(vma, pools[i], &s.total);
		vmaGetPoolName(vma, pools[i], &name);
		show(name ? name : "nameless", i, s.total);
		CHECK(!memcmp(&brief, &s.total.statistics, sizeof brief));
	}

	// No two allocations may share a byte, an atom of memory that is not coherent, or a page if only one is linear.
	struct Span {
		VmaAllocationInfo at;
		const Item *item;
		bool linear() const { return item->buffer || (item->image && item->image_info.tiling == VK_IMAGE_TILING_LINEAR); }
	};
	std::vector<Span> spans;
	for (const Item &item : items) spans.push_back({about(vma, item.allocation).allocationInfo, &item});
	std::sort(spans.begin(), spans.end(), [](const Span &x, const Span &y) { return x.at.deviceMemory != y.at.deviceMemory ? x.at.deviceMemory < y.at.deviceMemory : x.at.offset < y.at.offset; });
	for (size_t i = 1; i < spans.size(); i++) {
		const Span &x = spans[i - 1], &y = spans[i];
		VkDeviceSize page = (x.item->flags & (VISIBLE | COHERENT)) == VISIBLE ? properties->limits.nonCoherentAtomSize : 1;
		if (x.linear() != y.linear()) page = std::max(page, properties->limits.bufferImageGranularity);
		CHECK(x.at.deviceMemory != y.at.deviceMemory || ((x.at.offset + x.at.size - 1) / page < y.at.offset / page && x.item->pool == y.item->pool));
	}
	SHOW(vmaCheckCorruption(vma, ~0u));
}

int main(int argc, char **argv) {
	CHECK(argc == 5);
	dice.state = atoi(argv[1]);
	executes = atoi(argv[4]);
	open_device(VK_MAKE_VERSION(1, atoi(argv[3]), 0));
	staging.buffer_info = buffer_info(largest);
	VmaAllocationCreateInfo where = with(MAPPED | DEDICATED);
	where.usage = VMA_MEMORY_USAGE_CPU_ONLY;
	OK(vmaCreateBuffer(vma, &staging.buffer_info, &where, &staging.buffer, &staging.allocation, nullptr));
	for (int step = 1; step <= atoi(argv[2]); step++) {
		printf("step %d\n", step);
		const uint32_t what = dice.below(100), shrinking = step / 500 % 2;
		if (what < 25) {
			make_buffer();
		} else if (what < 33) {
			make_image();
		} else if (what < 37) {
			make_pages();
		} else if (what == 37) {
			change_pools();
		} else if (!items.empty()) {
			const size_t i = dice.below(items.size());
			what < (shrinking ? 80 : 55) ? destroy(i) : change(items[i]);
		}
		if (step % 400 == 0) defragment();
		if (step % 100 == 0) take_stock();
		if (step % 20 == 0) vmaSetCurrentFrameIndex(vma, step / 20);
	}
	while (!items.empty()) destroy(items.size() - 1);
	for (VmaPool pool : pools) vmaDestroyPool(vma, pool);
	vmaDestroyBuffer(vma, staging.buffer, staging.allocation);
	close_device();
}
