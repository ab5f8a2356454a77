// The timed loop. It is compiled twice: with VMA in real.cpp, and against the drop-in in main.cpp.
#include <vector>

struct Op {
	uint32_t slot, size;
};

struct Resource {
	VkBuffer buffer;
	VmaAllocation memory;
};

struct Side {
	VmaAllocator (*open)(const VmaAllocatorCreateInfo &);
	bool (*play)(VmaAllocator, Resource *slots, const std::vector<Op> &ops, bool named);
	void (*close)(VmaAllocator, const std::vector<Resource> &slots);
};

static const Side this_side = {
	[](const VmaAllocatorCreateInfo &info) {
		VmaAllocator vma = nullptr;
		vmaCreateAllocator(&info, &vma);
		return vma;
	},
	[](VmaAllocator vma, Resource *slots, const std::vector<Op> &ops, bool named) {
		VkBufferCreateInfo info = {};
		info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
		info.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
		VmaAllocationCreateInfo where = {};
		where.usage = VMA_MEMORY_USAGE_AUTO;
		for (const Op &op : ops) {
			Resource &r = slots[op.slot];
			vmaDestroyBuffer(vma, r.buffer, r.memory); // ignores null handles
			info.size = op.size;
			if (vmaCreateBuffer(vma, &info, &where, &r.buffer, &r.memory, nullptr) != VK_SUCCESS) return false;
			if (named) vmaSetAllocationName(vma, r.memory, "mesh");
		}
		return true;
	},
	[](VmaAllocator vma, const std::vector<Resource> &slots) {
		for (const Resource &r : slots) vmaDestroyBuffer(vma, r.buffer, r.memory);
		vmaDestroyAllocator(vma);
	},
};

extern const Side vma_side;
