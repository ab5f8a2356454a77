// Goes through VMA's manual on a mock device. With the argument "debug" the library has margins, canaries and fill patterns.
#include "mock.hpp"

static VmaAllocator vma;
static std::vector<VmaAllocation> held;

static void start(const char *chapter, const VmaAllocatorCreateInfo &info = on_mock()) {
	printf("== %s\n", chapter);
	vma = open_allocator(info);
}

static void free_all() {
	vmaFreeMemoryPages(vma, held.size(), held.data());
	held.clear();
}

static void finish() {
	free_all();
	vmaDestroyAllocator(vma);
	reset_mock();
}

static void drop(size_t i) {
	vmaFreeMemory(vma, held[i]);
	held.erase(held.begin() + i);
}

static void show(const char *what, VkResult result, VmaAllocation made) {
	printf("%s: %d", what, result);
	CHECK((result == VK_SUCCESS) == (made != VK_NULL_HANDLE));
	if (made) {
		held.push_back(made);
		const VmaAllocationInfo2 at = about(vma, made);
		printf(", type %u, at %lu of %lu, dedicated %d", at.allocationInfo.memoryType, at.allocationInfo.offset, at.blockSize, at.dedicatedMemory);
	}
	puts("");
}

static void raw(const char *what, VkDeviceSize size, uint32_t types, const VmaAllocationCreateInfo &where = {}) {
	const VkMemoryRequirements needs = {size, 4, types};
	VmaAllocation made = VK_NULL_HANDLE;
	const VkResult result = vmaAllocateMemory(vma, &needs, &where, &made, nullptr);
	show(what, result, made);
}

static void buffer(const char *what, VkDeviceSize size, const VmaAllocationCreateInfo &where = {}, VkBufferUsageFlags usage = 0) {
	const VkBufferCreateInfo info = buffer_info(size, usage);
	VkBuffer object = VK_NULL_HANDLE;
	VmaAllocation made = VK_NULL_HANDLE;
	const VkResult result = vmaCreateBuffer(vma, &info, &where, &object, &made, nullptr);
	CHECK((result == VK_SUCCESS) == (object != VK_NULL_HANDLE));
	vmaDestroyBuffer(vma, object, VK_NULL_HANDLE);
	show(what, result, made);
}

static void image(const char *what, const VkImageCreateInfo &info, const VmaAllocationCreateInfo &where = {}) {
	VkImage object = VK_NULL_HANDLE;
	VmaAllocation made = VK_NULL_HANDLE;
	const VkResult result = vmaCreateImage(vma, &info, &where, &object, &made, nullptr);
	vmaDestroyImage(vma, object, VK_NULL_HANDLE);
	show(what, result, made);
}

static VmaPool pool_of(uint32_t type, VkDeviceSize block, size_t least = 0, size_t most = 0, VmaPoolCreateFlags flags = 0) {
	const VmaPoolCreateInfo info = {type, flags, block, least, most, 0.25f, 0, nullptr};
	VmaPool pool = VK_NULL_HANDLE;
	printf("pool: %d\n", vmaCreatePool(vma, &info, &pool));
	return pool;
}

static void show_blocks(VmaPool pool) {
	VmaStatistics s;
	vmaGetPoolStatistics(vma, pool, &s);
	printf("%u blocks of %lu, %u allocations of %lu\n", s.blockCount, s.blockBytes, s.allocationCount, s.allocationBytes);
}

static void close_pool(VmaPool pool) {
	free_all();
	show_blocks(pool);
	vmaDestroyPool(vma, pool);
}

static void choosing_types() {
	Random dice{1};
	for (int layout = 0; layout < 40; layout++) {
		reset_mock({});
		mock.kind = VkPhysicalDeviceType(1 + dice.below(2));
		for (uint32_t n = 1 + dice.below(12); n > 0; n--) {
			const uint32_t access = dice.of({0, LAZY, PROTECTED, VISIBLE | COHERENT, VISIBLE | CACHED, VISIBLE | COHERENT | CACHED}), local = dice.below(2);
			mock.memory.memoryTypes[mock.memory.memoryTypeCount++] = {access | local | dice.of({0, 0, 0, AMD}), 1 - local};
		}
		start("choosing", on_mock(dice.of({0, VMA_ALLOCATOR_CREATE_AMD_DEVICE_COHERENT_MEMORY_BIT})));
		for (int i = 0; i < 400; i++) {
			VmaAllocationCreateInfo where = with(dice.of({0, IN_ORDER, AT_RANDOM, IN_ORDER | OR_TRANSFER, AT_RANDOM | OR_TRANSFER}));
			where.usage = VmaMemoryUsage(dice.one_in(2) ? 7 + dice.below(3) : dice.below(7));
			where.requiredFlags = dice.of({0, 0, 0, 0, 0, LOCAL, VISIBLE, 0x40});
			where.preferredFlags = dice.one_in(3) ? dice.below(256) : 0;
			where.memoryTypeBits = dice.one_in(4) ? dice.below(4096) : 0;
			const uint32_t usage = dice.of({0, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT}), way = dice.below(5);
			const VkBufferCreateInfo as_buffer = buffer_info(4, usage);
			const VkImageCreateInfo as_image = image_info(4, VK_IMAGE_TILING_OPTIMAL, usage);
			uint32_t type = 0;
			const VkResult result = way == 0 ? vmaFindMemoryTypeIndex(vma, dice.below(4096), &where, &type)
				: way == 1 ? vmaFindMemoryTypeIndexForImageInfo(vma, &as_image, &where, &type) : vmaFindMemoryTypeIndexForBufferInfo(vma, &as_buffer, &where, &type);
			VkMemoryPropertyFlags flags = 0;
			if (result == VK_SUCCESS) vmaGetMemoryTypeProperties(vma, type, &flags);
			printf("kind %d, usage %d of %x, flags %x, wishes %x %x: %d, type %d with %x\n", mock.kind, where.usage, usage, where.flags, where.requiredFlags, where.preferredFlags, result, result ? -1 : int(type), flags);
		}
		finish();
	}
}

static void refusals() {
	reset_mock({{LOCAL, 0}, {LOCAL | AMD, 0}, {LOCAL | LAZY, 0}, {LOCAL | PROTECTED, 0}, {VISIBLE | COHERENT, 1}});
	start("refusals");
	VmaAllocationCreateInfo where{};
	raw("empty", 0, 1);
	buffer("empty buffer", 0);
	image("empty image", image_info(0));
	buffer("an address without the flag", 64, {}, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
	raw("dedicated, but never", 64, 1, with(DEDICATED | NEVER));
	raw("never", 64, 1, with(NEVER));
	raw("AMD's, without the flag", 64, 2);
	raw("protected", 64, 8);
	raw("above the heap", 9 * GiB, 1);
	raw("beyond all sense", ~VkDeviceSize(0) - 8, 1);
	raw("upper, outside a pool", 64, 1, with(UPPER));
	where.usage = VMA_MEMORY_USAGE_GPU_LAZILY_ALLOCATED;
	raw("lazy", 64, ~0u, where);
	where.usage = VMA_MEMORY_USAGE_AUTO;
	raw("automatic, with no create info", 64, 1, where);
	pool_of(1, KiB), pool_of(20, KiB), pool_of(0, KiB, 3, 2), pool_of(0, 9 * GiB, 1);
	const VkMemoryRequirements page = {64, 4, 1};
	const VmaAllocationCreateInfo alone = with(DEDICATED);
	std::vector<VmaAllocation> too_many(5000);
	SHOW(vmaAllocateMemoryPages(vma, &page, &alone, too_many.size(), too_many.data(), nullptr));
	mock.fails_to_bind = true;
	buffer("failing to bind", 64);
	mock.fails_to_map = true;
	raw("failing to map", 64, 16, with(MAPPED));
	finish();
}

static void growing() {
	start("growing");
	for (const VkDeviceSize size : {1, 20, 20, 60, 100, 128, 129, 1}) raw("in VRAM", size * MiB, 1, with(size == 1 ? LOWEST : 0));
	raw("in a small heap", KiB, 8);
	raw("large for a small heap", 17 * MiB, 8);
	free_all();
	SHOW(mock.blocks <= 2);
	for (int i = 0; i < 3; i++) raw("beyond the heap", 3 * GiB, 1);
	finish();
	start("a driver that refuses");
	for (const VkDeviceSize most : {3 * MiB, MiB}) {
		mock.refuses_above = most;
		const VkMemoryRequirements needs = {2 * MiB, 4, 1};
		const VmaAllocationCreateInfo where{};
		held.push_back(VK_NULL_HANDLE);
		SHOW(vmaAllocateMemory(vma, &needs, &where, &held.back(), nullptr));
		if (held.back()) SHOW(about(vma, held.back()).blockSize), SHOW(about(vma, held.back()).dedicatedMemory);
	}
	finish();
}

static void show_budgets() {
	VmaBudget b[VK_MAX_MEMORY_HEAPS];
	vmaGetHeapBudgets(vma, b);
	for (int i = 0; i < 3; i++) printf("heap %d: %lu of %lu, with %lu in blocks\n", i, b[i].usage, b[i].budget, b[i].statistics.blockBytes);
}

static void budgets() {
	VmaAllocatorCreateInfo info = on_mock();
	const VkDeviceSize limits[] = {100 * MiB, VK_WHOLE_SIZE, 0};
	info.pHeapSizeLimit = limits;
	start("heap limits", info);
	const VkPhysicalDeviceMemoryProperties *memory;
	vmaGetMemoryProperties(vma, &memory);
	SHOW(memory->memoryHeaps[0].size), SHOW(memory->memoryHeaps[1].size);
	const VmaPool pool = pool_of(0, 10 * MiB);
	for (int i = 0; i < 21; i++) buffer("up to the limit", 5 * MiB, i < 2 ? with(DEDICATED) : with(0, pool));
	raw("past the limit", 128, 9);
	raw("into the next heap", 128, 15);
	show_budgets();
	close_pool(pool);
	VmaAllocation pages[30];
	const VkMemoryRequirements page = {4 * MiB, 4, 1};
	const VmaAllocationCreateInfo anywhere{};
	SHOW(vmaAllocateMemoryPages(vma, &page, &anywhere, 30, pages, nullptr));
	for (const VmaAllocation p : pages) CHECK(!p);
	finish();

	mock.budget = 100 * MiB;
	start("the driver's budget", on_mock(VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT));
	show_budgets();
	raw("within", 80 * MiB, 1, with(WITHIN | DEDICATED));
	raw("not within", 20 * MiB, 1, with(WITHIN | DEDICATED));
	raw("within the next heap's", 20 * MiB, 3, with(WITHIN | DEDICATED));
	raw("past it", 20 * MiB, 1);
	show_budgets();
	mock.budget = 200 * MiB;
	vmaSetCurrentFrameIndex(vma, 1);
	show_budgets();
	finish();
}

static void chains() {
	for (const uint32_t version : {VK_API_VERSION_1_0, VK_API_VERSION_1_1}) {
		for (const bool extended : {false, true}) {
			const VmaAllocatorCreateFlags extensions = VMA_ALLOCATOR_CREATE_KHR_DEDICATED_ALLOCATION_BIT | VMA_ALLOCATOR_CREATE_KHR_BIND_MEMORY2_BIT |
				VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT | VMA_ALLOCATOR_CREATE_EXT_MEMORY_PRIORITY_BIT | VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT;
			VmaAllocatorCreateInfo info = on_mock(extended ? extensions : 0, version);
			const VkExternalMemoryHandleTypeFlags exports[] = {0, 1, 0, 0};
			info.pTypeExternalMemoryHandleTypes = exports;
			start("chains", info);
			mock.prints = true;
			VmaAllocationCreateInfo where = with(DEDICATED);
			where.priority = 0.75f;
			buffer("shared", 2048);
			buffer("dedicated", 64, where);
			if (extended) buffer("dedicated, with an address", 64, where, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
			image("dedicated image", image_info(8), where);
			raw("dedicated memory", 64, 2, where);
			where.flags |= ALIAS;
			buffer("dedicated, for aliases", 64, where, extended ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0);
			mock.prefers_dedicated = true;
			buffer("preferred", 64);
			buffer("preferred, but never", 64, with(NEVER));
			mock.requires_dedicated = true;
			buffer("required, but never", 64, with(NEVER));
			mock.prefers_dedicated = mock.requires_dedicated = false;

			auto chain = vk<VkImportMemoryFdInfoKHR>(VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
			const VmaPoolCreateInfo pool_info = {0, 0, 0, 0, 0, 0.25f, 512, &chain};
			VmaPool pool;
			OK(vmaCreatePool(vma, &pool_info, &pool));
			buffer("pooled", 64, with(0, pool));
			buffer("pooled and aligned", 64, with(0, pool));
			buffer("pooled and dedicated", 64, with(DEDICATED, pool));
			SHOW(vmaBindBufferMemory2(vma, held[0], 32, VkBuffer(16), &chain));
			SHOW(vmaBindImageMemory2(vma, held[0], 48, VkImage(16), &chain));
			close_pool(pool);
			finish();
		}
	}
}

// These two take the place of the Vulkan loader's.
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance, const char *name) {
	return strcmp(name, "vkGetPhysicalDeviceMemoryProperties2KHR") ? nullptr : PFN_vkVoidFunction(mock_functions().vkGetPhysicalDeviceMemoryProperties2KHR);
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice, const char *name) {
	return strcmp(name, "vkGetBufferMemoryRequirements2KHR") ? nullptr : PFN_vkVoidFunction(mock_functions().vkGetBufferMemoryRequirements2KHR);
}

static void linked_extensions() {
	VmaAllocatorCreateInfo info = on_mock(VMA_ALLOCATOR_CREATE_KHR_DEDICATED_ALLOCATION_BIT | VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT, VK_API_VERSION_1_0);
	VmaVulkanFunctions f = mock_functions();
	f.vkGetInstanceProcAddr = nullptr, f.vkGetPhysicalDeviceMemoryProperties2KHR = nullptr;
	f.vkGetDeviceProcAddr = nullptr, f.vkGetBufferMemoryRequirements2KHR = nullptr;
	info.pVulkanFunctions = &f;
	mock.budget = 100 * MiB;
	mock.requires_dedicated = true;
	start("extensions, through the linked loader", info);
	buffer("required", 64);
	show_budgets();
	finish();
}

static void mapping() {
	start("mapping");
	mock.prints = true;
	VmaAllocationCreateInfo where{};
	where.memoryTypeBits = 4;
	buffer("not coherent", 100, where);
	buffer("its neighbour", 200, where);
	where.flags = DEDICATED | MAPPED;
	buffer("dedicated", 100, where);
	raw("coherent", 100, 2, with(DEDICATED));
	raw("not visible", 100, 1, with(MAPPED));
	void *first, *second, *again;
	SHOW(mock.maps);
	OK(vmaMapMemory(vma, held[0], &first));
	OK(vmaMapMemory(vma, held[1], &second));
	OK(vmaMapMemory(vma, held[1], &again));
	SHOW((char *)second - (char *)first), SHOW(second == again), SHOW(mock.maps);
	for (const VmaAllocation al : held) {
		SHOW(about(vma, al).allocationInfo.pMappedData != nullptr);
		OK(vmaFlushAllocation(vma, al, 0, VK_WHOLE_SIZE));
		OK(vmaFlushAllocation(vma, al, 70, 0));
		OK(vmaInvalidateAllocation(vma, al, 70, 10));
		OK(vmaInvalidateAllocation(vma, al, 3, VK_WHOLE_SIZE));
	}
	OK(vmaFlushAllocations(vma, 5, held.data(), nullptr, nullptr));
	OK(vmaFlushAllocations(vma, 0, nullptr, nullptr, nullptr));
	for (const size_t i : {0, 1, 1}) vmaUnmapMemory(vma, held[i]), SHOW(mock.maps);
	finish();
}

static void pools() {
	start("pools");
	VmaPool pool = pool_of(0, 4 * KiB, 2, 3);
	show_blocks(pool);
	for (int i = 0; i < 4; i++) buffer("whole blocks", 4 * KiB, with(0, pool));
	buffer("too large", 5 * KiB, with(0, pool));
	buffer("dedicated", 64, with(DEDICATED, pool));
	buffer("upper", 64, with(UPPER, pool));
	close_pool(pool);

	pool = pool_of(0, 0, 1, 1);
	for (const VkDeviceSize size : {200, 100, 100, 100}) buffer("sized for it", size * MiB, with(0, pool));
	close_pool(pool);

	for (const VmaPoolCreateFlags flags : {0, int(VMA_POOL_CREATE_IGNORE_BUFFER_IMAGE_GRANULARITY_BIT)}) {
		pool = pool_of(0, 8 * KiB, 0, 0, flags);
		for (int i = 0; i < 2; i++) raw("of no known kind", 64, 1, with(0, pool));
		close_pool(pool);
	}

	pool = pool_of(0, 1000, 1, 1);
	raw("all of a block that is no whole page", 1000, 1, with(0, pool));
	close_pool(pool);

	pool = pool_of(0, 4 * KiB, 1, 1);
	for (int i = 0; i < 5; i++) image("images share pages", image_info(10), with(0, pool));
	buffer("but not with a buffer", 16, with(0, pool));
	image("nor does a later one", image_info(10), with(0, pool));
	close_pool(pool);

	pool = pool_of(0, 64 * KiB, 1, 1);
	for (const VkDeviceSize size : {8, 1, 2, 1, 4, 1}) buffer("to make gaps", size * KiB, with(0, pool));
	drop(4), drop(2), drop(0);
	buffer("in the smallest gap", KiB, with(SMALLEST, pool));
	buffer("in the lowest gap", KiB, with(LOWEST, pool));
	close_pool(pool);
	finish();
}

static void linear_pools() {
	start("linear pools");
	Random dice{2};
	VmaPool pool = pool_of(0, 16 * KiB, 1, 1, VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT);
	for (const char *use : {"at once", "stack", "double stack", "ring"}) {
		for (int i = 0; i < 300; i++) {
			if (held.empty() || dice.below(5) < 3) {
				const VkDeviceSize size = 16 * (1 + dice.below(100));
				buffer(use, size, with(*use == 'd' && dice.one_in(2) ? UPPER : 0, pool));
			} else if (*use != 'a') {
				drop(*use == 'r' ? 0 : held.size() - 1);
			} else if (dice.one_in(8)) {
				while (!held.empty()) drop(dice.below(held.size()));
			}
		}
		free_all();
	}
	VmaDefragmentationInfo info{};
	info.pool = pool;
	VmaDefragmentationContext context;
	SHOW(vmaBeginDefragmentation(vma, &info, &context));
	close_pool(pool);

	pool = pool_of(0, 4 * KiB, 0, 0, VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT);
	buffer("upper, of many blocks", 64, with(UPPER, pool));
	for (int i = 0; i < 10; i++) buffer("a stack of many blocks", KiB, with(0, pool));
	while (!held.empty()) drop(held.size() - 1), show_blocks(pool);
	close_pool(pool);
	finish();
}

// Every other allocation of two full blocks is freed, so that the rest fit in one.
static void defragmenting() {
	static uint32_t asked;
	start("defragmenting");
	for (const uint32_t algorithm : {0, 1, 2, 4, 8}) {
		VmaDefragmentationInfo info{};
		info.flags = algorithm;
		info.pool = pool_of(1, 512 * KiB);
		info.maxAllocationsPerPass = algorithm == 2;
		// It ends each pass early.
		if (algorithm == 4) info.pfnBreakCallback = [](void *) { return VkBool32(++asked % 3 == 0); };
		for (int i = 0; i < 16; i++) buffer("to be thinned", 64 * KiB, with(MAPPED, info.pool));
		for (int i = 0; i < 8; i++) drop(i + 1), memset(about(vma, held[i]).allocationInfo.pMappedData, i, 64 * KiB);
		VmaDefragmentationContext context;
		VmaDefragmentationPassMoveInfo pass;
		VmaDefragmentationStats stats;
		OK(vmaBeginDefragmentation(vma, &info, &context));
		while (vmaBeginDefragmentationPass(vma, context, &pass) == VK_INCOMPLETE) {
			CHECK(algorithm != 4 || pass.moveCount <= 2);
			for (uint32_t i = 0; i < pass.moveCount; i++) {
				memcpy(about(vma, pass.pMoves[i].dstTmpAllocation).allocationInfo.pMappedData, about(vma, pass.pMoves[i].srcAllocation).allocationInfo.pMappedData, 64 * KiB);
			}
			if (vmaEndDefragmentationPass(vma, context, &pass) == VK_SUCCESS) break;
		}
		vmaEndDefragmentation(vma, context, &stats);
		CHECK(stats.allocationsMoved >= 4 && stats.bytesMoved == stats.allocationsMoved * 64 * KiB);
		if (algorithm <= 2) SHOW(stats.allocationsMoved);
		for (int i = 0; i < 8; i++) {
			const VmaAllocationInfo at = about(vma, held[i]).allocationInfo;
			CHECK(((char *)at.pMappedData)[100] == i && at.deviceMemory == about(vma, held[0]).allocationInfo.deviceMemory);
		}
		close_pool(info.pool);
	}
	finish();
}

static void dumping() {
	reset_mock({{LOCAL, 0}, {VISIBLE | COHERENT | CACHED, 1}, {LOCAL | LAZY | AMD | 0x100, 2}});
	start("dumping");
	const VmaPool named = pool_of(0, 8 * KiB), nameless = pool_of(0, 0), visible = pool_of(1, 4 * KiB, 1);
	vmaSetPoolName(vma, named, "a \"pool\"");
	for (const VmaPool pool : {VmaPool(), named, nameless}) {
		VmaAllocationCreateInfo where = with(0, pool);
		image("optimal", image_info(16), where);
		where.pUserData = (void *)0xbeef;
		raw("unknown", KiB, 1, where);
		image("linear", image_info(8, VK_IMAGE_TILING_LINEAR), where);
		buffer("a gap", 512, where);
		where.flags = NAMED;
		where.pUserData = (void *)"back\\slash, \"quotes\", \b\f\n\r\t and \xc3\xa9";
		buffer("named", 100, where, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
		drop(held.size() - 2);
		where.flags |= DEDICATED;
		held.push_back(VK_NULL_HANDLE);
		SHOW(vmaAllocateMemoryForImage(vma, VkImage(256), &where, &held.back(), nullptr));
	}
	buffer("mapped", 64, with(MAPPED, visible));
	for (const VkBool32 detailed : {false, true}) {
		char *text;
		vmaBuildStatsString(vma, &text, detailed);
		printf("json %s\nend of json\n", text);
		vmaFreeStatsString(vma, text);
	}
	free_all();
	for (const VmaPool pool : {named, nameless, visible}) vmaDestroyPool(vma, pool);
	finish();
}

static int host_blocks, host_calls;
static const VkAllocationCallbacks counting = {nullptr,
	[](void *, size_t size, size_t, VkSystemAllocationScope) { return host_blocks++, host_calls++, malloc(size); }, nullptr,
	[](void *, void *memory) { host_blocks -= memory != nullptr, free(memory); }, nullptr, nullptr};

static void host_memory() {
	VmaAllocatorCreateInfo info = on_mock();
	info.pAllocationCallbacks = &counting;
	start("host memory", info);
	raw("named", 64, 1);
	const int before = host_calls;
	vmaSetAllocationName(vma, held[0], "a name");
	SHOW(before > 0 && host_calls > before);
	finish();
	SHOW(host_blocks);
}

static void virtual_blocks() {
	Random dice{3};
	for (const uint32_t linear : {0, 1}) {
		const VmaVirtualBlockCreateInfo info = {5000, linear, &counting};
		VmaVirtualBlock block;
		OK(vmaCreateVirtualBlock(&info, &block));
		std::vector<VmaVirtualAllocation> live;
		for (int i = 0; i < 2000; i++) {
			VmaVirtualAllocationInfo told;
			if (!live.empty() && dice.below(5) < 2) {
				const size_t which = linear ? live.size() - 1 : dice.below(live.size());
				vmaGetVirtualAllocationInfo(block, live[which], &told);
				printf("free %lu at %lu, with %p\n", told.size, told.offset, told.pUserData);
				vmaVirtualFree(block, live[which]);
				live.erase(live.begin() + which);
				continue;
			}
			// The lowest offset is the one strategy whose answer is fixed. VMA's statistics miss what has no user data in a linear block.
			const VmaVirtualAllocationCreateInfo wanted = {1 + dice.below(100), dice.of({0, 1, 4, 32}), LOWEST, (void *)uintptr_t(i % 3 + linear)};
			VmaVirtualAllocation made;
			VkDeviceSize offset;
			const VkResult result = vmaVirtualAllocate(block, &wanted, &made, &offset);
			printf("%lu aligned to %lu: %d, at %lu, %d\n", wanted.size, wanted.alignment, result, offset, made != VK_NULL_HANDLE);
			if (made) live.push_back(made);
			if (made && i % 5 == 0) vmaSetVirtualAllocationUserData(block, made, (void *)0xabc);
		}
		VmaStatistics brief;
		VmaDetailedStatistics all;
		vmaGetVirtualBlockStatistics(block, &brief);
		vmaCalculateVirtualBlockStatistics(block, &all);
		CHECK(!memcmp(&brief, &all.statistics, sizeof brief));
		SHOW(brief.allocationBytes), SHOW(all.unusedRangeCount), SHOW(all.unusedRangeSizeMax), SHOW(vmaIsVirtualBlockEmpty(block));
		for (const VkBool32 detailed : {false, true}) {
			char *text;
			vmaBuildVirtualBlockStatsString(block, &text, detailed);
			printf("json %s\nend of json\n", text);
			vmaFreeVirtualBlockStatsString(block, text);
		}
		vmaClearVirtualBlock(block);
		SHOW(vmaIsVirtualBlockEmpty(block));
		const VmaVirtualAllocationCreateInfo whole = {linear ? 100u : 5000u, 8, linear ? UPPER : 0, nullptr};
		VkDeviceSize offset;
		OK(vmaVirtualAllocate(block, &whole, &live[0], &offset));
		SHOW(offset);
		vmaVirtualFree(block, live[0]);
		vmaVirtualFree(block, VK_NULL_HANDLE);
		vmaDestroyVirtualBlock(block);
		SHOW(host_blocks);
	}
}

static void debugging() {
	start("debugging");
	const VmaPool coherent = pool_of(1, 4 * KiB), other = pool_of(2, 4 * KiB);
	for (int i = 0; i < 3; i++) buffer("with a margin", 64, with(MAPPED, coherent));
	raw("dedicated", 64, 2, with(MAPPED | DEDICATED));
	unsigned char *bytes[4];
	for (int i = 0; i < 4; i++) bytes[i] = (unsigned char *)about(vma, held[i]).allocationInfo.pMappedData, SHOW(bytes[i][0]), SHOW(bytes[i][63]);
	SHOW(vmaCheckCorruption(vma, ~0u)), SHOW(vmaCheckPoolCorruption(vma, coherent)), SHOW(vmaCheckPoolCorruption(vma, other));
	bytes[1][64 + 15] ^= 1;
	SHOW(vmaCheckCorruption(vma, 2)), SHOW(vmaCheckPoolCorruption(vma, coherent));
	bytes[1][64 + 15] ^= 1;
	drop(1);
	SHOW(bytes[1][0]), SHOW(bytes[1][63]);
	close_pool(coherent);
	close_pool(other);
	finish();
}

int main(int argc, char **) {
	reset_mock();
	debugging();
	if (argc > 1) return 0;
	for (const auto chapter : {refusals, growing, budgets, chains, linked_extensions, mapping, pools, linear_pools, defragmenting, dumping, host_memory, virtual_blocks, choosing_types}) chapter();
}
