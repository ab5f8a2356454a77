// The cases attach to the objects of the device that is open, as a program does to its own.
#include "check.h"

#include <EGL/egl.h>
#include <vulkan/vulkan.h>

static void upload_on(resmgr_device attached) {
	static uint8_t pixels[512 * 512 * 4], back[sizeof pixels];
	resmgr_manager second;
	resmgr_texture t;
	fill(pixels, sizeof pixels, 5);
	OK(resmgr_new_manager(attached, NULL, &second));
	OK(resmgr_new_texture(second, NEW(texture_desc, .format = RESMGR_FORMAT_RGBA8, .width = 512, .height = 512), pixels, sizeof pixels, &t));
	OK(resmgr_read_texture(second, t, 0, back, sizeof back));
	CHECK(!memcmp(back, pixels, sizeof back));
	OK(resmgr_release(second, t));
	OK(resmgr_close(second));
}

static int locks, unlocks;

static void lock_queue(void *user, bool lock) {
	CHECK(user == &locks);
	++*(lock ? &locks : &unlocks);
}

void test_attach_vulkan(void) {
	resmgr_device attached;
	uint64_t semaphore, value;
	BLANK(vulkan, vk);
	OK(resmgr_get_vulkan(device, &vk));
	vk.get_instance_proc_addr = (resmgr_function)vkGetInstanceProcAddr;
	vk.lock_queue = lock_queue;
	vk.user = &locks;
	OK(resmgr_attach_vulkan(&vk, &attached));
	upload_on(attached);
	CHECK(locks > 0 && locks == unlocks && (vk.features & RESMGR_FEATURE_TIMELINE_SEMAPHORE));
	OK(resmgr_vulkan_submitted(attached, &semaphore, &value));
	CHECK(semaphore);
	VkSemaphore work;
	VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE, .initialValue = 1};
	CHECK(!vkCreateSemaphore(vk.device, &(VkSemaphoreCreateInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &timeline}, NULL, &work));
	OK(resmgr_vulkan_await(attached, (uint64_t)work, 1));
	OK(resmgr_close_device(attached));
	vkDestroySemaphore(vk.device, work, NULL);

	// With no queue the device serves an allocator.
	resmgr_allocator allocator;
	resmgr_manager refused;
	vk.queue = vk.transfer_queue = NULL;
	OK(resmgr_attach_vulkan(&vk, &attached));
	CHECK(resmgr_new_manager(attached, NULL, &refused) != RESMGR_OK);
	OK(resmgr_new_allocator(attached, NULL, &allocator));
	VkBuffer buffer;
	VkMemoryRequirements needs;
	BLANK(allocation_info, info);
	VkBufferCreateInfo create = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 1000, .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
	CHECK(vkCreateBuffer(vk.device, &create, NULL, &buffer) == VK_SUCCESS);
	vkGetBufferMemoryRequirements(vk.device, buffer, &needs);
	OK(resmgr_alloc(allocator, NEW(alloc_desc, .size = needs.size, .align = needs.alignment, .type_bits = needs.memoryTypeBits, .buffer = (uint64_t)buffer), &info));
	CHECK(vkBindBufferMemory(vk.device, buffer, (VkDeviceMemory)info.memory, info.offset) == VK_SUCCESS);
	vkDestroyBuffer(vk.device, buffer, NULL);
	OK(resmgr_free(allocator, info.allocation));
	OK(resmgr_close(allocator));
	OK(resmgr_close_device(attached));
}

static EGLDisplay display;
static int switches;

static bool shared_context(void *context, bool current) {
	switches++;
	return eglBindAPI(EGL_OPENGL_API) && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, current ? context : EGL_NO_CONTEXT);
}

void test_attach_opengl(void) {
	resmgr_device attached;
	resmgr_format format;
	display = eglGetCurrentDisplay();
	const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
		EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
	EGLContext second = eglCreateContext(display, NULL, eglGetCurrentContext(), core);
	CHECK(second);
	OK(resmgr_attach_opengl(NEW(opengl, .get_proc_address = eglGetProcAddress, .shared_context = shared_context, .user = second), &attached));
	upload_on(attached);
	OK(resmgr_close_device(attached));
	CHECK(switches == 2 && eglDestroyContext(display, second));

	enum { SRGB8_ALPHA8 = 0x8C43, RGBA = 0x1908, UNSIGNED_BYTE = 0x1401 };
	OK(resmgr_opengl_format(SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE, &format));
	CHECK(format == RESMGR_FORMAT_RGBA8_SRGB);
}
