// Times the drop-in beside VMA, on threads that Go did not start. It prints the rows of the section "dropin".
#include <vk_mem_alloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>

#include "loop.hpp"

constexpr uint32_t round_pairs = 10'000;
constexpr int warm_rounds = 6, rounds = 41;

struct Row {
	const char *name;
	uint32_t live, unit; // sizes are multiples of the unit
	bool named;
};

static const Row rows[] = {
	{"10,000 live", 10'000, 256, false},
	{"10,000 live, any size", 10'000, 1, false},
	{"10,000 live, each named", 10'000, 256, true},
	{"500 live", 500, 256, false},
};

static void need(bool fine, const char *what) {
	if (fine) return;
	fprintf(stderr, "%s failed\n", what);
	exit(1);
}

static VmaAllocatorCreateInfo open_device() {
	VmaAllocatorCreateInfo info = {};
	info.vulkanApiVersion = VK_API_VERSION_1_1;
	const VkApplicationInfo app = {VK_STRUCTURE_TYPE_APPLICATION_INFO, nullptr, nullptr, 0, nullptr, 0, info.vulkanApiVersion};
	const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &app, 0, nullptr, 0, nullptr};
	uint32_t gpus = 1;
	need(vkCreateInstance(&instance, nullptr, &info.instance) == VK_SUCCESS, "vkCreateInstance");
	need(vkEnumeratePhysicalDevices(info.instance, &gpus, &info.physicalDevice) >= 0 && gpus == 1, "finding a GPU");
	const float priority = 1;
	const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
	const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue, 0, nullptr, 0, nullptr, nullptr};
	need(vkCreateDevice(info.physicalDevice, &device, nullptr, &info.device) == VK_SUCCESS, "vkCreateDevice");
	return info;
}

// Returns once every thread has called it so many times.
static void meet(std::atomic<int> &arrived, int threads, int times) {
	for (arrived++; arrived < threads * times;) std::this_thread::yield();
}

static double quantile(std::vector<double> figures, double q) {
	std::sort(figures.begin(), figures.end());
	return figures[size_t(q * double(figures.size()))];
}

// The two sides take turns at the same ops. Each plays an untimed half first, which wins the caches back from the other.
static void duel(const VmaAllocatorCreateInfo &info, const Row &row, int threads) {
	const Side *sides[] = {&this_side, &vma_side};
	const VmaAllocator allocators[] = {this_side.open(info), vma_side.open(info)};
	need(allocators[0] && allocators[1], "vmaCreateAllocator");
	std::vector<Resource> slots[] = {std::vector<Resource>(row.live), std::vector<Resource>(row.live)};
	std::vector<double> pair[2], ratios;
	std::atomic<int> arrived{0};
	const auto work = [&](int thread) {
		std::mt19937 random(thread);
		const uint32_t share = row.live / threads;
		std::vector<std::vector<Op>> halves(2, std::vector<Op>(round_pairs / threads));
		uint32_t made = 0;
		for (int round = -warm_rounds, meetings = 0; round < rounds; round++) {
			for (std::vector<Op> &ops : halves) {
				for (Op &op : ops) op = {thread * share + uint32_t(made < share ? made++ : random() % share), uint32_t(std::exp2(8 + 10 * std::uniform_real_distribution<>()(random))) / row.unit * row.unit};
			}
			for (int who = 0; who < 2; who++) {
				std::chrono::duration<double, std::nano> took{};
				for (const std::vector<Op> &ops : halves) {
					meet(arrived, threads, ++meetings);
					const auto start = std::chrono::steady_clock::now();
					need(sides[who]->play(allocators[who], slots[who].data(), ops, row.named), "vmaCreateBuffer");
					meet(arrived, threads, ++meetings);
					took = std::chrono::steady_clock::now() - start;
				}
				if (thread == 0 && round >= 0) pair[who].push_back(took.count() / round_pairs);
			}
		}
	};
	std::thread second = threads == 2 ? std::thread(work, 1) : std::thread();
	work(0);
	if (second.joinable()) second.join();
	for (int who = 0; who < 2; who++) sides[who]->close(allocators[who], slots[who]);
	for (int i = 0; i < rounds; i++) ratios.push_back(pair[1][i] / pair[0][i]);
	printf("%s\t%d\t%.0f\t%.0f\t%.2f×\t%.2f–%.2f\t\n", row.name, threads,
		quantile(pair[0], 0.5), quantile(pair[1], 0.5), quantile(ratios, 0.5), quantile(ratios, 0.25), quantile(ratios, 0.75));
}

int main() {
	const VmaAllocatorCreateInfo info = open_device();
	puts("buffers\tthreads\tdrop-in\tVMA\tratio\tquartiles\t");
	for (const Row &row : rows) {
		for (const int threads : {1, 2}) duel(info, row, threads);
	}
	vkDestroyDevice(info.device, nullptr);
	vkDestroyInstance(info.instance, nullptr);
}
