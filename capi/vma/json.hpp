// The statistics as JSON, in the shape that VMA's tools read.

#if VMA_STATS_STRING_ENABLED

// Json writes values in the order of the calls. A null key is for an element of an array, or for the whole.
class Json {
public:
	enum Lines { many_lines, one_line };

	explicit Json(const Host &from) : host(from), out(from) {}

	template <class Body> void object(const char *key, Lines lines, Body body) { nest(key, "{", "}", lines, body); }
	template <class Body> void object(const char *key, Body body) { object(key, many_lines, body); }
	template <class Body> void array(const char *key, Lines lines, Body body) { nest(key, "[", "]", lines, body); }

	void number(const char *key, uint64_t n) {
		char digits[24];
		std::snprintf(digits, sizeof digits, "%llu", static_cast<unsigned long long>(n));
		start(key);
		put(digits);
	}

	// Writes one string, of two parts.
	void text(const char *key, const char *value, const char *rest = "") {
		start(key);
		put("\"");
		escape(value);
		escape(rest);
		put("\"");
	}

	// Returns the string, or null if there was no memory for it.
	char *finish() {
		out.push('\0');
		return out.failed() ? nullptr : host.copy(out.begin());
	}

private:
	template <class Body> void nest(const char *key, const char *open, const char *close, Lines lines, Body body) {
		start(key);
		put(open);
		const Lines outer = layout;
		layout = lines;
		first = true;
		depth++;
		body();
		depth--;
		new_line();
		put(close);
		layout = outer;
		first = false;
	}

	void start(const char *key) {
		if (!first) put(", ");
		first = false;
		if (depth > 0) new_line();
		if (!key) return;
		put("\"");
		put(key);
		put("\": ");
	}

	void new_line() {
		if (layout == one_line) return;
		put("\n");
		for (unsigned i = 0; i < depth; i++) put("  ");
	}

	void escape(const char *s) {
		static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
		for (; *s; s++) {
			char code[8] = {*s};
			if (const char *found = std::strchr(special, *s)) {
				code[0] = '\\';
				code[1] = letters[found - special];
			} else if (static_cast<unsigned char>(*s) < ' ') {
				std::snprintf(code, sizeof code, "\\u%04x", static_cast<unsigned char>(*s));
			}
			put(code);
		}
	}

	void put(const char *s) {
		while (*s) out.push(*s++);
	}

	const Host &host;
	Array<char> out;
	Lines layout = many_lines;
	unsigned depth = 0;
	bool first = true;
};

struct Numbered {
	Numbered(const char *before, uint32_t n, const char *after = "") { std::snprintf(text, sizeof text, "%s%u%s", before, n, after); }
	char text[32];
};

inline void write_statistics(Json &json, const char *key, const VmaDetailedStatistics &s) {
	json.object(key, [&] {
		json.number("BlockCount", s.statistics.blockCount);
		json.number("BlockBytes", s.statistics.blockBytes);
		json.number("AllocationCount", s.statistics.allocationCount);
		json.number("AllocationBytes", s.statistics.allocationBytes);
		json.number("UnusedRangeCount", s.unusedRangeCount);
		if (s.statistics.allocationCount > 1) {
			json.number("AllocationSizeMin", s.allocationSizeMin);
			json.number("AllocationSizeMax", s.allocationSizeMax);
		}
		if (s.unusedRangeCount > 1) {
			json.number("UnusedRangeSizeMin", s.unusedRangeSizeMin);
			json.number("UnusedRangeSizeMax", s.unusedRangeSizeMax);
		}
	});
}

// The names are those of the lowest bits. Any other bits are given as one number.
inline void write_flags(Json &json, uint32_t flags, std::initializer_list<const char *> names) {
	json.array("Flags", Json::one_line, [&] {
		uint32_t bit = 1;
		for (const char *name : names) {
			if (flags & bit) json.text(nullptr, name);
			flags &= ~bit;
			bit <<= 1;
		}
		if (flags) json.number(nullptr, flags);
	});
}

inline void write_user_data(Json &json, const Piece &piece) {
	char address[24];
	std::snprintf(address, sizeof address, "%p", piece.user_data);
	if (piece.user_data) json.text("CustomData", address);
}

inline void write_piece(Json &json, const VirtualAllocation &al) {
	json.number("Size", al.size);
	write_user_data(json, al);
}

inline void write_piece(Json &json, const Allocation &al) {
	static const char *const kinds[] = {"UNKNOWN", "BUFFER", "IMAGE_UNKNOWN", "IMAGE_LINEAR", "IMAGE_OPTIMAL"};
	json.text("Type", kinds[size_t(al.kind)]);
	json.number("Size", al.size);
	json.number("Usage", al.usage);
	write_user_data(json, al);
	if (al.name) json.text("Name", al.name);
}

template <class T> void write_layout(Json &json, const Layout<T> &layout) {
	const VmaDetailedStatistics s = statistics_of(layout);
	json.number("TotalBytes", layout.size);
	json.number("UnusedBytes", layout.size - s.statistics.allocationBytes);
	json.number("Allocations", s.statistics.allocationCount);
	json.number("UnusedRanges", s.unusedRangeCount);
	const auto used = [&](const T &piece) {
		json.object(nullptr, Json::one_line, [&] {
			json.number("Offset", piece.offset());
			write_piece(json, piece);
		});
	};
	const auto unused = [&](VkDeviceSize offset, VkDeviceSize size) {
		json.object(nullptr, Json::one_line, [&] {
			json.number("Offset", offset);
			json.text("Type", "FREE");
			json.number("Size", size);
		});
	};
	json.array("Suballocations", Json::many_lines, [&] { layout.walk(used, unused); });
}

inline void write_group(Json &json, const Census &census, const Group &group) {
	json.number("PreferredBlockSize", group.block_size);
	const auto shared = [&](const Block &b, const Layout<Allocation> &layout) {
		if (b.dedicated) return;
		uint64_t maps = 0;
		for (auto at = layout.first; at != layout.last; at++) maps += (*at)->maps + (*at)->persistent;
		json.object(Numbered("", b.number).text, [&] {
			json.number("MapRefCount", maps);
			write_layout(json, layout);
		});
	};
	const auto dedicated = [&](const Block &b, const Layout<Allocation> &layout) {
		if (b.dedicated && layout.first != layout.last) json.object(nullptr, Json::one_line, [&] { write_piece(json, **layout.first); });
	};
	json.object("Blocks", [&] { census.each_block(group, shared); });
	json.array("DedicatedAllocations", Json::many_lines, [&] { census.each_block(group, dedicated); });
}

inline void write_general(Json &json, const Allocator &a) {
	const VkPhysicalDeviceProperties &p = a.properties;
	char version[32];
	std::snprintf(version, sizeof version, "%u.%u.%u", p.apiVersion >> 22 & 0x7f, p.apiVersion >> 12 & 0x3ff, p.apiVersion & 0xfff);
	json.text("API", "Vulkan");
	json.text("apiVersion", version);
	json.text("GPU", p.deviceName);
	json.number("deviceType", uint32_t(p.deviceType));
	json.number("maxMemoryAllocationCount", p.limits.maxMemoryAllocationCount);
	json.number("bufferImageGranularity", p.limits.bufferImageGranularity);
	json.number("nonCoherentAtomSize", p.limits.nonCoherentAtomSize);
	json.number("memoryHeapCount", a.memory.memoryHeapCount);
	json.number("memoryTypeCount", a.memory.memoryTypeCount);
}

inline void write_heap(Json &json, const Allocator &a, uint32_t heap, const VmaBudget &budget, const VmaTotalStatistics &totals) {
	write_flags(json, a.memory.memoryHeaps[heap].flags, {"DEVICE_LOCAL", "MULTI_INSTANCE"});
	json.number("Size", a.memory.memoryHeaps[heap].size);
	json.object("Budget", [&] {
		json.number("BudgetBytes", budget.budget);
		json.number("UsageBytes", budget.usage);
	});
	write_statistics(json, "Stats", totals.memoryHeap[heap]);
	json.object("MemoryPools", [&] {
		for (uint32_t type = 0; type < a.memory.memoryTypeCount; type++) {
			if (a.heap_of(type) != heap) continue;
			json.object(Numbered("Type ", type).text, [&] {
				write_flags(json, a.flags_of(type), {"DEVICE_LOCAL", "HOST_VISIBLE", "HOST_COHERENT", "HOST_CACHED", "LAZILY_ALLOCATED", "PROTECTED", "DEVICE_COHERENT_AMD", "DEVICE_UNCACHED_AMD"});
				write_statistics(json, "Stats", totals.memoryType[type]);
			});
		}
	});
}

inline void write_custom_pools(Json &json, const Allocator &a, const Census &census, uint32_t type) {
	const Pool *pool = a.pools;
	while (pool && pool->type != type) pool = pool->next;
	if (!pool) return;
	json.array(Numbered("Type ", type).text, Json::many_lines, [&] {
		for (uint32_t n = 0; pool; pool = pool->next) {
			if (pool->type != type) continue;
			json.object(nullptr, [&] {
				json.text("Name", Numbered("", n++, pool->name ? " - " : "").text, pool->name ? pool->name : "");
				write_group(json, census, *pool);
			});
		}
	});
}

RESMGR_VMA(void) vmaBuildStatsString(VmaAllocator allocator, char **text, VkBool32 detailed) {
	clear(text);
	Call call(__func__, allocator);
	if (!call.given(text)) return;
	Allocator &a = *call.a;
	VmaBudget budgets[VK_MAX_MEMORY_HEAPS];
	get_budgets(a, budgets);
	const Census census(a);
	VmaTotalStatistics totals;
	census.total(totals);
	Json json(a.host);
	json.object(nullptr, [&] {
		json.object("General", [&] { write_general(json, a); });
		write_statistics(json, "Total", totals.total);
		json.object("MemoryInfo", [&] {
			for (uint32_t heap = 0; heap < a.memory.memoryHeapCount; heap++) json.object(Numbered("Heap ", heap).text, [&] { write_heap(json, a, heap, budgets[heap], totals); });
		});
		if (!detailed) return;
		json.object("DefaultPools", [&] {
			for (uint32_t type = 0; type < a.memory.memoryTypeCount; type++) {
				if (a.usable_types >> type & 1) json.object(Numbered("Type ", type).text, [&] { write_group(json, census, a.defaults[type]); });
			}
		});
		json.object("CustomPools", [&] {
			for (uint32_t type = 0; type < a.memory.memoryTypeCount; type++) write_custom_pools(json, a, census, type);
		});
	});
	*text = json.finish();
}

RESMGR_VMA(void) vmaFreeStatsString(VmaAllocator allocator, char *text) {
	if (!text) return;
	const Call call(__func__, allocator);
	if (call.ok()) call.a->host.release(text);
}

RESMGR_VMA(void) vmaBuildVirtualBlockStatsString(VmaVirtualBlock block, char **text, VkBool32 detailed) {
	clear(text);
	Call call(__func__);
	const VirtualBlock *b = find_virtual(call, block);
	if (!call.given(text)) return;
	Json json(b->host);
	survey(*b, [&](const Layout<VirtualAllocation> &layout) {
		json.object(nullptr, [&] {
			write_statistics(json, "Stats", statistics_of(layout));
			if (detailed) json.object("Details", [&] { write_layout(json, layout); });
		});
	});
	*text = json.finish();
}

RESMGR_VMA(void) vmaFreeVirtualBlockStatsString(VmaVirtualBlock block, char *text) {
	Call call(__func__);
	if (const VirtualBlock *b = text ? find_virtual(call, block) : nullptr) b->host.release(text);
}

#endif
