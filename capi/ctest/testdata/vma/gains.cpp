// What the drop-in does and VMA does not, on a mock device. The argument names one part.
#include "mock.hpp"

#include <atomic>
#include <thread>

static VmaAllocator vma;

static VkResult make(VkDeviceSize size, const VmaAllocationCreateInfo &where, VkBuffer *buffer, VmaAllocation *allocation) {
	const VkBufferCreateInfo info = buffer_info(size);
	return vmaCreateBuffer(vma, &info, &where, buffer, allocation, nullptr); // the call that leaks name
}

static VmaDefragmentationStats defragment(const VmaDefragmentationInfo &info) {
	VmaDefragmentationContext context;
	VmaDefragmentationPassMoveInfo pass;
	VmaDefragmentationStats stats;
	OK(vmaBeginDefragmentation(vma, &info, &context));
	while (vmaBeginDefragmentationPass(vma, context, &pass) == VK_INCOMPLETE) vmaEndDefragmentationPass(vma, context, &pass);
	vmaEndDefragmentation(vma, context, &stats);
	return stats;
}

// So many come first that the later ones take the short path.
static void leak() {
	VkBuffer buffer;
	VmaAllocation allocation, kept[3];
	OK(make(160 * MiB, {}, &buffer, &allocation)); // the first leak
	vmaSetAllocationName(vma, allocation, "terrain");
	for (int frame = 1; frame <= 1000; frame++) {
		OK(make(KiB, {}, &buffer, &allocation));
		vmaDestroyBuffer(vma, buffer, allocation);
		if (frame % 100 == 0) vmaSetCurrentFrameIndex(vma, frame);
	}

	// A place that has been freed is used again, but never with another line's stack.
	VmaAllocation anchor;
	OK(make(KiB, {}, &buffer, &anchor));
	OK(make(3 * KiB, {}, &buffer, &allocation));
	vmaFreeMemory(vma, allocation);
	for (int round = 0; round < 2; round++) {
		if (round > 0) vmaFreeMemoryPages(vma, 3, kept);
		for (VmaAllocation &al : kept) OK(make(3 * KiB, {}, &buffer, &al)); // the second leak
	}
	vmaSetAllocationName(vma, kept[2], "particles");
	vmaFreeMemoryPages(vma, 2, kept);
	vmaFreeMemory(vma, anchor);

	// It keeps its name and its stack when it moves.
	CHECK(defragment({}).allocationsMoved == 1);

	const VmaPoolCreateInfo pool_info = {1, 0, MiB, 0, 0, 0, 0, nullptr};
	VmaAllocationCreateInfo where = with(NAMED | MAPPED);
	where.pUserData = (void *)"pooled";
	OK(vmaCreatePool(vma, &pool_info, &where.pool));
	OK(make(5 * KiB, where, &buffer, &allocation));
}

// Takes 1 MiB at a time until it is refused, and waits for a line of input before it gives that back.
static void fill() {
	std::vector<VmaAllocation> all;
	VmaAllocationCreateInfo where{};
	where.usage = VMA_MEMORY_USAGE_GPU_ONLY;
	VkBuffer buffer;
	VmaAllocation allocation;
	VkResult result;
	while ((result = make(MiB, where, &buffer, &allocation)) == VK_SUCCESS && all.size() < 1000) all.push_back(allocation);
	vmaSetAllocationName(vma, all[0], "the first");
	vmaSetCurrentFrameIndex(vma, 1);
	VmaBudget budgets[VK_MAX_MEMORY_HEAPS];
	vmaGetHeapBudgets(vma, budgets);
	printf("%d after %zu MiB, with a budget of %lu MiB and %u allocations in RAM\n", result, all.size(), budgets[0].budget / MiB, budgets[1].statistics.allocationCount);
	fflush(stdout);
	getchar();
	vmaFreeMemoryPages(vma, all.size(), all.data());
}

// Each thread frees what another has made, while one more takes stock.
static void threads() {
	static std::atomic<VmaAllocation> passed[64];
	static std::atomic<int> running{3};
	static VmaPool pool;
	const VmaPoolCreateInfo pool_info = {1, 0, 64 * KiB, 0, 0, 0, 0, nullptr};
	OK(vmaCreatePool(vma, &pool_info, &pool));
	const auto work = [](uint64_t seed) {
		Random dice{seed};
		for (int i = 0; i < 4000; i++) {
			VmaAllocationCreateInfo where = dice.one_in(4) ? with(MAPPED, pool) : with(dice.of({0, 0, 0, 0, MAPPED, MAPPED, DEDICATED, WITHIN}));
			where.memoryTypeBits = 2;
			VkBuffer buffer;
			VmaAllocation made, holds = VK_NULL_HANDLE;
			OK(make(8 + dice.below(20000), where, &buffer, &made));
			vmaDestroyBuffer(vma, buffer, VK_NULL_HANDLE);
			vmaSetAllocationName(vma, made, "passed on");
			OK(vmaCopyMemoryToAllocation(vma, &made, made, 0, sizeof made));
			const VmaAllocation other = passed[dice.below(64)].exchange(made);
			if (other) OK(vmaCopyAllocationToMemory(vma, other, 0, &holds, sizeof holds));
			CHECK(holds == other);
			vmaFreeMemory(vma, other);
		}
		running--;
	};
	std::thread workers[] = {std::thread(work, 1), std::thread(work, 2), std::thread(work, 3)};
	for (uint32_t frame = 1; running > 0; frame++) {
		char *text;
		vmaBuildStatsString(vma, &text, VK_TRUE);
		vmaFreeStatsString(vma, text);
		vmaSetCurrentFrameIndex(vma, frame);
		std::this_thread::sleep_for(std::chrono::milliseconds(2));
	}
	for (std::thread &worker : workers) worker.join();
	for (const VmaAllocation al : passed) vmaFreeMemory(vma, al);
	vmaDestroyPool(vma, pool);
}

// Here VMA itself departs from its manual, or from Vulkan's rules.
static void letter() {
	VkBuffer buffer;
	VmaAllocation allocation;
	VmaAllocationCreateInfo where = with(0);
	where.memoryTypeBits = 4;
	OK(make(100, where, &buffer, &allocation));
	OK(vmaCopyMemoryToAllocation(vma, "text", allocation, 0, 5)); // the mock checks that what is flushed is mapped
	OK(vmaFlushAllocation(vma, allocation, 0, VK_WHOLE_SIZE));
	vmaDestroyBuffer(vma, buffer, allocation);
	where = with(WITHIN);
	where.memoryTypeBits = 8;
	CHECK(make(250 * MiB, where, &buffer, &allocation) == VK_ERROR_OUT_OF_DEVICE_MEMORY);

	// A defragmentation frees the block that it empties, and counts it.
	const VmaPoolCreateInfo pool_info = {0, 0, 2 * KiB, 0, 0, 0, 0, nullptr};
	const VkMemoryRequirements needs = {KiB, 4, 1};
	VmaAllocation pages[4];
	VmaDefragmentationInfo info{};
	OK(vmaCreatePool(vma, &pool_info, &info.pool));
	where = with(0, info.pool);
	OK(vmaAllocateMemoryPages(vma, &needs, &where, 4, pages, nullptr));
	vmaFreeMemoryPages(vma, 2, pages + 1);
	const VmaDefragmentationStats stats = defragment(info);
	CHECK(stats.allocationsMoved == 1 && stats.deviceMemoryBlocksFreed == 1 && stats.bytesFreed == 2 * KiB);
	vmaFreeMemory(vma, pages[0]), vmaFreeMemory(vma, pages[3]), vmaDestroyPool(vma, info.pool);
}

// The library hears of small frees late, but no program can tell, even from another thread.
static void late_frees() {
	VmaAllocatorCreateInfo info = on_mock();
	info.preferredLargeHeapBlockSize = 64 * KiB;
	// These run inside a call into the library, and can still ask it things.
	const auto ask = [](VmaAllocator by, uint32_t, VkDeviceMemory, VkDeviceSize size, void *) {
		VmaBudget budgets[VK_MAX_MEMORY_HEAPS];
		vmaGetHeapBudgets(by, budgets);
		CHECK(budgets[0].usage >= size);
	};
	const VmaDeviceMemoryCallbacks callbacks = {ask, ask, nullptr};
	info.pDeviceMemoryCallbacks = &callbacks;
	const VmaAllocator small = open_allocator(info);
	const VkMemoryRequirements needs = {KiB, 4, 1};
	const VmaAllocationCreateInfo anywhere{}, never = with(NEVER);
	std::vector<VmaAllocation> all(2000);
	OK(vmaAllocateMemoryPages(small, &needs, &anywhere, all.size(), all.data(), nullptr));
	for (VmaAllocation more; vmaAllocateMemory(small, &needs, &never, &more, nullptr) == VK_SUCCESS;) all.push_back(more);
	std::thread([&] { vmaFreeMemory(small, all[1000]); }).join();
	OK(vmaAllocateMemory(small, &needs, &never, &all[1000], nullptr));
	std::thread([&] { vmaFreeMemoryPages(small, 3, all.data()); }).join();
	vmaFreeMemoryPages(small, all.size() - 3, all.data() + 3);
	CHECK(mock.blocks == 1);
	vmaDestroyAllocator(small);
}

#define REFUSED(call) CHECK((call) == VK_ERROR_VALIDATION_FAILED_EXT)

static void misuse_allocations(VmaAllocator by, VmaAllocation al) {
	const VkBufferCreateInfo as_buffer = buffer_info(16);
	const VkImageCreateInfo as_image = image_info(2);
	VkBuffer buffer;
	VkImage image;
	VkMemoryPropertyFlags flags = 1;
	void *data;
	vmaFreeMemory(by, al);
	if (al) vmaDestroyBuffer(by, VkBuffer(16), al);
	if (al) vmaDestroyImage(by, VkImage(16), al);
	vmaFreeMemoryPages(by, 1, &al);
	vmaSetAllocationName(by, al, "name");
	vmaSetAllocationUserData(by, al, nullptr);
	vmaGetAllocationMemoryProperties(by, al, &flags);
	vmaUnmapMemory(by, al);
	CHECK(flags == 0 && about(by, al).allocationInfo.size == 0);
	REFUSED(vmaMapMemory(by, al, &data));
	REFUSED(vmaFlushAllocation(by, al, 0, 1));
	REFUSED(vmaInvalidateAllocations(by, 1, &al, nullptr, nullptr));
	REFUSED(vmaCopyMemoryToAllocation(by, &flags, al, 0, 1));
	REFUSED(vmaCopyAllocationToMemory(by, al, 0, &flags, 1));
	REFUSED(vmaBindBufferMemory(by, al, VkBuffer(16)));
	REFUSED(vmaBindImageMemory2(by, al, 0, VkImage(16), nullptr));
	REFUSED(vmaCreateAliasingBuffer(by, al, &as_buffer, &buffer));
	REFUSED(vmaCreateAliasingImage2(by, al, 0, &as_image, &image));
}

// Gives null for every pointer.
static void misuse_pointers(VmaAllocator by, VmaAllocation al, VmaPool pool) {
	vmaGetAllocatorInfo(by, nullptr), vmaGetPhysicalDeviceProperties(by, nullptr), vmaGetMemoryProperties(by, nullptr), vmaGetMemoryTypeProperties(by, 0, nullptr);
	vmaCalculateStatistics(by, nullptr), vmaGetHeapBudgets(by, nullptr), vmaBuildStatsString(by, nullptr, VK_TRUE), vmaFreeMemoryPages(by, 1, nullptr);
	vmaGetPoolStatistics(by, pool, nullptr), vmaCalculatePoolStatistics(by, pool, nullptr), vmaGetPoolName(by, pool, nullptr);
	vmaGetAllocationInfo(by, al, nullptr), vmaGetAllocationInfo2(by, al, nullptr), vmaEndDefragmentation(by, nullptr, nullptr);
	REFUSED(vmaCreateAllocator(nullptr, nullptr));
	REFUSED(vmaFindMemoryTypeIndex(by, 1, nullptr, nullptr));
	REFUSED(vmaFindMemoryTypeIndexForBufferInfo(by, nullptr, nullptr, nullptr));
	REFUSED(vmaCreatePool(by, nullptr, nullptr));
	REFUSED(vmaAllocateMemoryPages(by, nullptr, nullptr, 2, nullptr, nullptr));
	REFUSED(vmaAllocateMemoryForImage(by, nullptr, nullptr, nullptr, nullptr));
	REFUSED(vmaCreateBuffer(by, nullptr, nullptr, nullptr, nullptr, nullptr));
	REFUSED(vmaCreateAliasingImage(by, al, nullptr, nullptr));
	REFUSED(vmaBindBufferMemory(by, al, nullptr));
	REFUSED(vmaMapMemory(by, al, nullptr));
	REFUSED(vmaFlushAllocations(by, 1, nullptr, nullptr, nullptr));
	REFUSED(vmaCopyMemoryToAllocation(by, nullptr, al, 0, 1));
	REFUSED(vmaBeginDefragmentation(by, nullptr, nullptr));
	REFUSED(vmaBeginDefragmentationPass(by, nullptr, nullptr));
	REFUSED(vmaEndDefragmentationPass(by, nullptr, nullptr));
}

static void misuse_virtual_blocks() {
	const VmaVirtualBlockCreateInfo info = {100, 0, nullptr}, empty{};
	VmaVirtualAllocationCreateInfo wanted = {10, 0, 0, nullptr};
	VmaVirtualBlock block;
	VmaVirtualAllocation freed, live;
	VmaStatistics s;
	REFUSED(vmaCreateVirtualBlock(&empty, &block));
	OK(vmaCreateVirtualBlock(&info, &block));
	OK(vmaVirtualAllocate(block, &wanted, &freed, nullptr));
	vmaVirtualFree(block, freed);
	OK(vmaVirtualAllocate(block, &wanted, &live, nullptr));
	vmaVirtualFree(block, freed);
	vmaGetVirtualBlockStatistics(block, &s);
	CHECK(s.allocationCount == 1);
	wanted.size = 0;
	REFUSED(vmaVirtualAllocate(block, &wanted, &freed, nullptr));
	for (int i = 0; i < 2; i++) vmaDestroyVirtualBlock(block);
	vmaVirtualFree(block, live), vmaClearVirtualBlock(block), vmaSetVirtualAllocationUserData(block, live, nullptr), vmaGetVirtualAllocationInfo(block, live, nullptr);
	vmaCalculateVirtualBlockStatistics(block, nullptr), vmaBuildVirtualBlockStatsString(block, nullptr, VK_TRUE), vmaIsVirtualBlockEmpty(block);
}

static void misuse() {
	VkBuffer buffer, other_buffer;
	VmaAllocation freed, live, foreign;
	VmaPool pool;
	const VmaPoolCreateInfo pool_info = {1, 0, 64 * KiB, 0, 0, 0, 0, nullptr};
	const VmaAllocator first = vma, other = vma = open_allocator();
	OK(make(64, {}, &other_buffer, &foreign));
	vma = first;
	OK(vmaCreatePool(vma, &pool_info, &pool));
	OK(make(64, with(0, pool), &buffer, &freed));
	vmaDestroyBuffer(vma, buffer, freed);
	OK(make(64, with(0, pool), &buffer, &live)); // it takes the record and the place of the one that was freed

	for (const VmaAllocation al : {freed, foreign, VmaAllocation(), VmaAllocation(&pool)}) misuse_allocations(vma, al);
	misuse_allocations(nullptr, live);
	misuse_pointers(vma, live, pool);
	misuse_virtual_blocks();
	vmaUnmapMemory(vma, live);
	vmaDestroyPool(vma, pool);
	vmaDestroyPool(other, pool);
	char bytes[65] = {};
	REFUSED(vmaCopyMemoryToAllocation(vma, bytes, live, 0, 65));
	REFUSED(vmaBindBufferMemory2(vma, live, 64, buffer, nullptr));
	CHECK(about(vma, live).allocationInfo.size == 64 && about(other, foreign).allocationInfo.size == 64 && mock.objects == 2);

	vmaDestroyBuffer(vma, buffer, live);
	for (int i = 0; i < 2; i++) vmaDestroyPool(vma, pool);
	REFUSED(make(64, with(0, pool), &buffer, &live));
	REFUSED(vmaCheckPoolCorruption(vma, pool));
	vmaDestroyBuffer(other, other_buffer, foreign);
	for (int i = 0; i < 2; i++) vmaDestroyAllocator(other);
	misuse_allocations(other, foreign);
	misuse_pointers(other, foreign, pool);
	vmaSetCurrentFrameIndex(other, 1);
	REFUSED(vmaCheckCorruption(other, 1));
	CHECK(mock.objects == 0);
}

int main(int argc, char **argv) {
	CHECK(argc == 2);
	reset_mock();
	vma = open_allocator();
	const struct {
		const char *name;
		void (*run)();
	} parts[] = {{"leak", leak}, {"fill", fill}, {"threads", threads}, {"letter", letter}, {"late-frees", late_frees}, {"misuse", misuse}};
	for (const auto &part : parts) {
		if (!strcmp(argv[1], part.name)) part.run();
	}
	vmaDestroyAllocator(vma);
	CHECK(mock.blocks == 0 && mock.maps == 0);
}
