// A Vulkan program that does what its arguments say, in order. A comment "@NAME" marks a line that tests expect in a report.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define MiB (1024 * 1024)
#define MUST(call) \
	do { \
		VkResult r = (call); \
		if (r != VK_SUCCESS) printf("line %d: VkResult %d\n", __LINE__, r), exit(9); \
	} while (0)

static VkInstance instance;
static VkPhysicalDevice gpu;
static VkDevice device;

static void open_device(void) {
	VkApplicationInfo app = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
	const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
	VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app, .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension};
	MUST(vkCreateInstance(&info, NULL, &instance));
	vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu);
	VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
	MUST(vkCreateDevice(gpu, &(VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue}, NULL, &device));
}

static void close_device(void) {
	vkDestroyDevice(device, NULL);
	vkDestroyInstance(instance, NULL);
}

static void name(VkObjectType type, void *object, const char *text) {
	VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, type, (uint64_t)object, text};
	MUST(((PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT"))(device, &info));
}

#define MEMORY(size) &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, size, 0}
#define BUFFER(size) &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, NULL, 0, size, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT}
#define IMAGE(side) \
	&(VkImageCreateInfo){VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, NULL, 0, VK_IMAGE_TYPE_2D, VK_FORMAT_R8G8B8A8_SRGB, {side, side, 1}, 1, 1, 1, .usage = VK_IMAGE_USAGE_SAMPLED_BIT}

// 8 MiB with an image of 1 MiB and two buffers of 1 MiB in it, one on top of the other; all are destroyed.
static void tidy(void) {
	VkDeviceMemory memory;
	VkBuffer buffers[2];
	VkImage image;
	VkMemoryRequirements needs;
	MUST(vkAllocateMemory(device, MEMORY(8 * MiB), NULL, &memory));
	MUST(vkCreateImage(device, IMAGE(512), NULL, &image));
	vkGetImageMemoryRequirements(device, image, &needs);
	MUST(vkBindImageMemory2(device, 1, &(VkBindImageMemoryInfo){VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, NULL, image, memory, 0}));
	VkBindBufferMemoryInfo binds[2];
	for (int i = 0; i < 2; i++) {
		MUST(vkCreateBuffer(device, BUFFER(MiB), NULL, &buffers[i]));
		vkGetBufferMemoryRequirements(device, buffers[i], &needs);
		binds[i] = (VkBindBufferMemoryInfo){VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, NULL, buffers[i], memory, 2 * MiB};
	}
	MUST(vkBindBufferMemory2(device, 2, binds));
	name(VK_OBJECT_TYPE_IMAGE, image, "sky");
	vkDestroyBuffer(device, buffers[0], NULL);
	vkFreeMemory(device, memory, NULL); // before the rest of what is bound to it, as Vulkan allows
	vkDestroyBuffer(device, buffers[1], NULL);
	vkDestroyImage(device, image, NULL);
	vkFreeMemory(device, VK_NULL_HANDLE, NULL);
}

static void leak(void) {
	VkDeviceMemory memory;
	VkBuffer buffer;
	VkImage image;
	MUST(vkAllocateMemory(device, MEMORY(4 * MiB), NULL, &memory)); // @memory
	MUST(vkCreateImage(device, IMAGE(512), NULL, &image)); // @image
	MUST(vkBindImageMemory(device, image, memory, 0));
	name(VK_OBJECT_TYPE_IMAGE, image, "hero");
	for (int i = 0; i < 3; i++) {
		MUST(vkCreateBuffer(device, BUFFER(4096), NULL, &buffer)); // @buffers
		MUST(vkBindBufferMemory(device, buffer, memory, 2 * MiB + i * 4096));
	}
}

static void *churn(void *times) {
	for (long i = 0; i < (long)times; i++) {
		VkBuffer buffer;
		MUST(vkCreateBuffer(device, BUFFER(64), NULL, &buffer));
		vkDestroyBuffer(device, buffer, NULL);
	}
	return NULL;
}

// Takes 1 MiB at a time until it is refused, and says how many it got.
static void *fill(void *unused) {
	VkDeviceMemory memory;
	long n = 0;
	while (n < 256 && vkAllocateMemory(device, MEMORY(MiB), NULL, &memory) == VK_SUCCESS) n++;
	return (void *)n;
}

static long in_threads(void *(*work)(void *), long argument) {
	pthread_t threads[4];
	long sum = 0;
	for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)argument);
	for (int i = 0; i < 4; i++) {
		void *result;
		pthread_join(threads[i], &result);
		sum += (long)result;
	}
	return sum;
}

static void print_heap(void) {
	VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
	VkPhysicalDeviceMemoryProperties2 second = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
	VkPhysicalDeviceMemoryProperties first;
	budget.heapBudget[0] = budget.heapUsage[0] = 2048ul * MiB; // as if from a driver that has the extension
	vkGetPhysicalDeviceMemoryProperties(gpu, &first);
	vkGetPhysicalDeviceMemoryProperties2(gpu, &second);
	printf("heap %lu %lu budget %lu usage %lu\n", first.memoryHeaps[0].size / MiB, second.memoryProperties.memoryHeaps[0].size / MiB,
	       budget.heapBudget[0] / MiB, budget.heapUsage[0] / MiB);
}

// Returns 40 and the number of interrupts and terminations before an alarm.
static int count_signals(void) {
	sigset_t set;
	int n = 40;
	sigemptyset(&set);
	sigaddset(&set, SIGINT), sigaddset(&set, SIGTERM), sigaddset(&set, SIGALRM);
	sigprocmask(SIG_BLOCK, &set, NULL);
	if (isatty(0) && isatty(1)) puts("on a terminal");
	for (; sigwaitinfo(&set, NULL) != SIGALRM; n++) puts("signal");
	sigdelset(&set, SIGALRM);
	return n + (sigtimedwait(&set, NULL, &(struct timespec){0}) > 0);
}

int main(int argc, char **argv) {
	VkDeviceMemory taken = VK_NULL_HANDLE;
	setvbuf(stdout, NULL, _IONBF, 0);
	for (char **arg = argv + 1; *arg; arg++) {
		long n = strchr(*arg, '=') ? atol(strchr(*arg, '=') + 1) : 0;
#define STEP(word) else if (!strncmp(*arg, word, strlen(word)))
		if (0) continue;
		STEP("open") open_device();
		STEP("close") close_device();
		STEP("tidy") tidy();
		STEP("leak") leak();
		STEP("take=") printf("%ld MiB: %d\n", n, vkAllocateMemory(device, MEMORY(n * MiB), NULL, &taken)); // @take
		STEP("give") vkFreeMemory(device, taken, NULL);
		STEP("heap") print_heap();
		STEP("churn=") in_threads(churn, n);
		STEP("fill") printf("got %ld\n", in_threads(fill, 0));
		STEP("count-signals") return count_signals();
		STEP("raise=") raise(n);
		STEP("signal-parent=") kill(getppid(), n);
		STEP("drop-descriptors") closefrom(3);
		STEP("clear-environment") clearenv();
		STEP("fork") { int status; if (fork() > 0) return wait(&status) < 0 || status != 0; }
		STEP("child") { if (fork() > 0 && wait(NULL) > 0) while (strcmp(*arg, "quit")) arg++; } // the parent goes on after the child's "quit"
		STEP("quit") _exit(0); // in a forked child, the driver's exit handlers would wait for threads that it lacks
		STEP("exec") *arg = argv[0], execv(argv[0], arg);
		STEP("read") { char c; if (read(0, &c, 1) < 0) return 9; }
		STEP("say") puts(*arg);
		STEP("exit=") return n;
		else return 9;
	}
	return 0;
}
