// A Vulkan program that shares a GPU: vklease follow|greedy CHUNK_MIB TALLY. It runs until its input ends, and
// prints "holds N" in MiB whenever that changes.
//
// follow keeps within 90% of VK_EXT_memory_budget's figure. greedy never reads that, takes all that it can get from
// two threads, and gives half back whenever it is refused. TALLY is a file of two words that such programs share: the
// MiB that they hold together, from an allocation's return until its free's, and the most that this has been.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define MUST(x) ((x) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #x), exit(9)))

enum { MOST = 256 };

static VkPhysicalDevice gpu;
static VkDevice device;
static uint64_t chunk;
static _Atomic uint64_t *tally, own;

struct hoard {
	VkDeviceMemory chunks[MOST];
	int count;
};

static void *allocate(void *data, size_t size, size_t alignment, VkSystemAllocationScope scope) { return calloc(1, size); }
static void *reallocate(void *data, void *old, size_t size, size_t alignment, VkSystemAllocationScope scope) { return realloc(old, size); }

static void free_slowly(void *data, void *memory) {
	poll(NULL, 0, 30);
	free(memory);
}

// With these, vkFreeMemory takes longer than a daemon needs to pass the memory on.
static const VkAllocationCallbacks slow = {NULL, allocate, reallocate, free_slowly}, *callbacks;

static bool take(struct hoard *h) {
	VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, chunk << 20, 0};
	if (h->count == MOST || vkAllocateMemory(device, &info, callbacks, &h->chunks[h->count]) != VK_SUCCESS) return false;
	uint64_t all = tally[0] += chunk;
	for (uint64_t most = tally[1]; all > most && !atomic_compare_exchange_weak(&tally[1], &most, all);) continue;
	h->count++;
	printf("holds %lu\n", own += chunk);
	return true;
}

static void keep(struct hoard *h, int count) {
	while (h->count > count) {
		vkFreeMemory(device, h->chunks[--h->count], callbacks);
		tally[0] -= chunk;
		printf("holds %lu\n", own -= chunk);
	}
}

static bool next_frame(void) { return poll(&(struct pollfd){0, POLLIN}, 1, 5) == 0; }

static void follow(void) {
	struct hoard h = {0};
	while (next_frame()) {
		VkPhysicalDeviceMemoryBudgetPropertiesEXT b = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
		vkGetPhysicalDeviceMemoryProperties2(gpu, &(VkPhysicalDeviceMemoryProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &b});
		MUST(b.heapBudget[0] > 0);
		uint64_t goal = b.heapBudget[0] / 10 * 9;
		if (b.heapUsage[0] > goal && h.count > 0) keep(&h, h.count - 1);
		if (b.heapUsage[0] + (chunk << 20) <= goal) take(&h);
	}
	keep(&h, 0);
}

static void *grab(void *unused) {
	struct hoard h = {0};
	while (next_frame()) {
		while (take(&h)) continue;
		puts("refused");
		keep(&h, h.count / 2);
		for (int i = 0; i < 4; i++) next_frame();
	}
	keep(&h, 0);
	return NULL;
}

int main(int argc, char **argv) {
	MUST(argc == 4);
	setvbuf(stdout, NULL, _IOLBF, 0);
	chunk = atoi(argv[2]);
	MUST((tally = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[3], O_RDWR), 0)) != MAP_FAILED);

	VkInstance instance;
	VkApplicationInfo app = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
	MUST(vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app}, NULL, &instance) == VK_SUCCESS);
	vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu);
	static VkExtensionProperties offered[1024];
	uint32_t count = 1024, times = 0;
	const char *extension = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
	MUST(vkEnumerateDeviceExtensionProperties(gpu, NULL, &count, offered) == VK_SUCCESS);
	for (uint32_t i = 0; i < count; i++) times += !strcmp(offered[i].extensionName, extension);
	MUST(times == 1);
	VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
	VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
	                           .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension};
	MUST(vkCreateDevice(gpu, &info, NULL, &device) == VK_SUCCESS);
	printf("process %d\nholds 0\n", getpid());

	if (!strcmp(argv[1], "follow")) {
		follow();
	} else {
		pthread_t other;
		callbacks = &slow;
		pthread_create(&other, NULL, grab, NULL);
		grab(NULL);
		pthread_join(other, NULL);
	}
	vkDestroyDevice(device, NULL);
	vkDestroyInstance(instance, NULL);
}
