// What the parts of the Vulkan layer share: the functions of the layer below, for each instance and device.
#ifndef RM_VKLAYER_H
#define RM_VKLAYER_H

#include "vk.h"

// The objects that are only counted, with their VkObjectType. Each has a vkCreateName and a vkDestroyName of one form.
#define RM_COUNTED(Y, X) \
	Y(X, Semaphore, 5) \
	Y(X, Fence, 7) \
	Y(X, Event, 11) \
	Y(X, QueryPool, 12) \
	Y(X, BufferView, 13) \
	Y(X, ImageView, 14) \
	Y(X, ShaderModule, 15) \
	Y(X, PipelineCache, 16) \
	Y(X, PipelineLayout, 17) \
	Y(X, RenderPass, 18) \
	Y(X, DescriptorSetLayout, 20) \
	Y(X, Sampler, 21) \
	Y(X, DescriptorPool, 22) \
	Y(X, Framebuffer, 24) \
	Y(X, CommandPool, 25) \
	Y(X, DescriptorUpdateTemplate, 1000085000) \
	Y(X, DescriptorUpdateTemplateKHR, 1000085000) \
	Y(X, SamplerYcbcrConversion, 1000156000) \
	Y(X, SamplerYcbcrConversionKHR, 1000156000) \
	Y(X, AccelerationStructureKHR, 1000150000)
#define RM_COUNTED_HOOKS(X, name, type) \
	X(int32_t, Create##name, void *, const void *, const void *, uint64_t *) \
	X(void, Destroy##name, void *, uint64_t, const void *)

// Those of an instance and a device that the layer hooks. The hook of vkName is rm_Name.
#define RM_INSTANCE_HOOKS(X) \
	X(void, DestroyInstance, void *, const void *) \
	X(int32_t, CreateDevice, void *, const rm_VkBaseOutStructure *, const void *, void **) \
	X(void, GetPhysicalDeviceMemoryProperties, void *, rm_VkPhysicalDeviceMemoryProperties *) \
	X(void, GetPhysicalDeviceMemoryProperties2, void *, rm_VkPhysicalDeviceMemoryProperties2 *) \
	X(void, GetPhysicalDeviceMemoryProperties2KHR, void *, rm_VkPhysicalDeviceMemoryProperties2 *)
#define RM_DEVICE_HOOKS(X) \
	X(void, DestroyDevice, void *, const void *) \
	X(int32_t, AllocateMemory, void *, const rm_VkMemoryAllocateInfo *, const void *, uint64_t *) \
	X(int32_t, CreateBuffer, void *, const rm_VkBufferCreateInfo *, const void *, uint64_t *) \
	X(int32_t, CreateImage, void *, const rm_VkImageCreateInfo *, const void *, uint64_t *) \
	X(int32_t, CreateSwapchainKHR, void *, const rm_VkSwapchainCreateInfoKHR *, const void *, uint64_t *) \
	X(void, FreeMemory, void *, uint64_t, const void *) \
	X(void, DestroyBuffer, void *, uint64_t, const void *) \
	X(void, DestroyImage, void *, uint64_t, const void *) \
	X(void, DestroySwapchainKHR, void *, uint64_t, const void *) \
	X(int32_t, BindBufferMemory, void *, uint64_t, uint64_t, uint64_t) \
	X(int32_t, BindImageMemory, void *, uint64_t, uint64_t, uint64_t) \
	X(int32_t, BindBufferMemory2, void *, uint32_t, const rm_VkBindBufferMemoryInfo *) \
	X(int32_t, BindBufferMemory2KHR, void *, uint32_t, const rm_VkBindBufferMemoryInfo *) \
	X(int32_t, BindImageMemory2, void *, uint32_t, const rm_VkBindImageMemoryInfo *) \
	X(int32_t, BindImageMemory2KHR, void *, uint32_t, const rm_VkBindImageMemoryInfo *) \
	X(int32_t, SetDebugUtilsObjectNameEXT, void *, const rm_VkDebugUtilsObjectNameInfoEXT *) \
	X(int32_t, DebugMarkerSetObjectNameEXT, void *, const rm_VkDebugMarkerObjectNameInfoEXT *) \
	X(int32_t, MapMemory, void *, uint64_t, uint64_t, uint64_t, uint32_t, void **) \
	X(void, UnmapMemory, void *, uint64_t) \
	X(int32_t, MapMemory2, void *, const struct rm_map_info *, void **) \
	X(int32_t, UnmapMemory2, void *, const struct rm_unmap_info *) \
	X(int32_t, MapMemory2KHR, void *, const struct rm_map_info *, void **) \
	X(int32_t, UnmapMemory2KHR, void *, const struct rm_unmap_info *) \
	X(int32_t, AllocateCommandBuffers, void *, const rm_VkCommandBufferAllocateInfo *, void **) \
	X(void, FreeCommandBuffers, void *, uint64_t, uint32_t, void *const *) \
	X(int32_t, BeginCommandBuffer, void *, const void *) \
	X(void, CmdExecuteCommands, void *, uint32_t, void *const *) \
	X(void, CmdCopyBuffer, void *, uint64_t, uint64_t, uint32_t, const rm_VkBufferCopy *) \
	X(void, CmdCopyBufferToImage, void *, uint64_t, uint64_t, uint32_t, uint32_t, const rm_VkBufferImageCopy *) \
	X(void, CmdCopyImageToBuffer, void *, uint64_t, uint32_t, uint64_t, uint32_t, const rm_VkBufferImageCopy *) \
	X(void, CmdCopyImage, void *, uint64_t, uint32_t, uint64_t, uint32_t, uint32_t, const void *) \
	X(void, CmdResolveImage, void *, uint64_t, uint32_t, uint64_t, uint32_t, uint32_t, const void *) \
	X(void, CmdBlitImage, void *, uint64_t, uint32_t, uint64_t, uint32_t, uint32_t, const rm_VkImageBlit *, uint32_t) \
	X(void, CmdCopyBuffer2, void *, const rm_VkCopyBufferInfo2 *) \
	X(void, CmdCopyBuffer2KHR, void *, const rm_VkCopyBufferInfo2 *) \
	X(void, CmdCopyBufferToImage2, void *, const rm_VkCopyBufferToImageInfo2 *) \
	X(void, CmdCopyBufferToImage2KHR, void *, const rm_VkCopyBufferToImageInfo2 *) \
	X(void, CmdCopyImageToBuffer2, void *, const rm_VkCopyImageToBufferInfo2 *) \
	X(void, CmdCopyImageToBuffer2KHR, void *, const rm_VkCopyImageToBufferInfo2 *) \
	X(void, CmdCopyImage2, void *, const rm_VkCopyImageInfo2 *) \
	X(void, CmdCopyImage2KHR, void *, const rm_VkCopyImageInfo2 *) \
	X(void, CmdResolveImage2, void *, const rm_VkResolveImageInfo2 *) \
	X(void, CmdResolveImage2KHR, void *, const rm_VkResolveImageInfo2 *) \
	X(void, CmdBlitImage2, void *, const rm_VkBlitImageInfo2 *) \
	X(void, CmdBlitImage2KHR, void *, const rm_VkBlitImageInfo2 *) \
	X(void, CmdUpdateBuffer, void *, uint64_t, uint64_t, uint64_t, const void *) \
	X(void, CmdFillBuffer, void *, uint64_t, uint64_t, uint64_t, uint32_t) \
	X(void, CmdClearColorImage, void *, uint64_t, uint32_t, const void *, uint32_t, const void *) \
	X(void, CmdClearDepthStencilImage, void *, uint64_t, uint32_t, const void *, uint32_t, const void *) \
	X(void, CmdCopyQueryPoolResults, void *, uint64_t, uint32_t, uint32_t, uint64_t, uint64_t, uint64_t, uint32_t) \
	X(int32_t, QueueSubmit, void *, uint32_t, const rm_VkSubmitInfo *, uint64_t) \
	X(int32_t, QueueSubmit2, void *, uint32_t, const rm_VkSubmitInfo2 *, uint64_t) \
	X(int32_t, QueueSubmit2KHR, void *, uint32_t, const rm_VkSubmitInfo2 *, uint64_t) \
	X(int32_t, SignalSemaphore, void *, const void *) \
	X(int32_t, SignalSemaphoreKHR, void *, const void *) \
	X(int32_t, QueueBindSparse, void *, uint32_t, const rm_VkBindSparseInfo *, uint64_t) \
	X(int32_t, CreateGraphicsPipelines, void *, uint64_t, uint32_t, const void *, const void *, uint64_t *) \
	X(int32_t, CreateComputePipelines, void *, uint64_t, uint32_t, const void *, const void *, uint64_t *) \
	X(int32_t, CreateRayTracingPipelinesKHR, void *, uint64_t, uint64_t, uint32_t, const void *, const void *, uint64_t *) \
	X(void, DestroyPipeline, void *, uint64_t, const void *) \
	RM_COUNTED(RM_COUNTED_HOOKS, X) \
	X(int32_t, CreateRenderPass2, void *, const void *, const void *, uint64_t *) \
	X(int32_t, CreateRenderPass2KHR, void *, const void *, const void *, uint64_t *) \
	X(int32_t, AllocateDescriptorSets, void *, const rm_VkDescriptorSetAllocateInfo *, uint64_t *) \
	X(int32_t, FreeDescriptorSets, void *, uint64_t, uint32_t, const uint64_t *) \
	X(int32_t, ResetDescriptorPool, void *, uint64_t, uint32_t) \
	X(void, UpdateDescriptorSets, void *, uint32_t, const rm_VkWriteDescriptorSet *, uint32_t, const rm_VkCopyDescriptorSet *) \
	X(void, UpdateDescriptorSetWithTemplate, void *, uint64_t, uint64_t, const void *) \
	X(void, UpdateDescriptorSetWithTemplateKHR, void *, uint64_t, uint64_t, const void *) \
	X(void, CmdPushDescriptorSet, void *, uint32_t, uint64_t, uint32_t, uint32_t, const rm_VkWriteDescriptorSet *) \
	X(void, CmdPushDescriptorSetKHR, void *, uint32_t, uint64_t, uint32_t, uint32_t, const rm_VkWriteDescriptorSet *) \
	X(void, CmdPushDescriptorSetWithTemplate, void *, uint64_t, uint64_t, uint32_t, const void *) \
	X(void, CmdPushDescriptorSetWithTemplateKHR, void *, uint64_t, uint64_t, uint32_t, const void *) \
	X(void, CmdBindDescriptorSets, void *, uint32_t, uint64_t, uint32_t, uint32_t, const uint64_t *, uint32_t, const void *) \
	X(void, CmdBindDescriptorSets2, void *, const struct rm_bind_sets_info *) \
	X(void, CmdBindDescriptorSets2KHR, void *, const struct rm_bind_sets_info *) \
	X(void, CmdBindVertexBuffers, void *, uint32_t, uint32_t, const uint64_t *, const void *) \
	X(void, CmdBindVertexBuffers2, void *, uint32_t, uint32_t, const uint64_t *, const void *, const void *, const void *) \
	X(void, CmdBindVertexBuffers2EXT, void *, uint32_t, uint32_t, const uint64_t *, const void *, const void *, const void *) \
	X(void, CmdBindIndexBuffer, void *, uint64_t, uint64_t, uint32_t) \
	X(void, CmdBindIndexBuffer2, void *, uint64_t, uint64_t, uint64_t, uint32_t) \
	X(void, CmdBindIndexBuffer2KHR, void *, uint64_t, uint64_t, uint64_t, uint32_t) \
	X(void, CmdDispatchIndirect, void *, uint64_t, uint64_t) \
	X(void, CmdBeginRenderPass, void *, const rm_VkRenderPassBeginInfo *, uint32_t) \
	X(void, CmdBeginRenderPass2, void *, const rm_VkRenderPassBeginInfo *, const void *) \
	X(void, CmdBeginRenderPass2KHR, void *, const rm_VkRenderPassBeginInfo *, const void *) \
	X(void, CmdBeginRendering, void *, const rm_VkRenderingInfo *) \
	X(void, CmdBeginRenderingKHR, void *, const rm_VkRenderingInfo *) \
	X(void, CmdDrawIndirect, void *, uint64_t, uint64_t, uint32_t, uint32_t) \
	X(void, CmdDrawIndirectCount, void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t) \
	X(void, CmdDrawIndirectCountKHR, void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t) \
	X(void, CmdDrawIndexedIndirect, void *, uint64_t, uint64_t, uint32_t, uint32_t) \
	X(void, CmdDrawIndexedIndirectCount, void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t) \
	X(void, CmdDrawIndexedIndirectCountKHR, void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t) \
	X(int32_t, QueuePresentKHR, void *, const rm_VkPresentInfoKHR *)

// Those that it only calls.
#define RM_DEVICE_QUERIES(X) \
	X(void, GetBufferMemoryRequirements, void *, uint64_t, rm_VkMemoryRequirements *) \
	X(void, GetImageMemoryRequirements, void *, uint64_t, rm_VkMemoryRequirements *) \
	X(void, GetImageMemoryRequirements2, void *, const rm_VkImageMemoryRequirementsInfo2 *, rm_VkMemoryRequirements2 *) \
	X(void, GetImageMemoryRequirements2KHR, void *, const rm_VkImageMemoryRequirementsInfo2 *, rm_VkMemoryRequirements2 *) \
	X(void, GetImageSparseMemoryRequirements, void *, uint64_t, uint32_t *, rm_VkSparseImageMemoryRequirements *) \
	X(int32_t, GetSwapchainImagesKHR, void *, uint64_t, uint32_t *, uint64_t *)

#define RM_FIELD(result, name, ...) result (*name)(__VA_ARGS__);
#define RM_PROTOTYPE(result, name, ...) result rm_##name(__VA_ARGS__);

// The layer below, for one instance or device. Entries are reused and never freed, so that finding one takes no lock.
struct rm_below {
	struct rm_below *next;
	void *_Atomic key; // the loader's dispatch table, which an object shares with its GPUs or queues; null if unused
	void *instance;
	void *device;
	uint32_t memory_flags[RM_VK_MAX_MEMORY_TYPES]; // of each of the device's types
	rm_lookup lookup;
	void (*GetPhysicalDeviceProperties)(void *, rm_VkPhysicalDeviceProperties *);
	RM_INSTANCE_HOOKS(RM_FIELD)
	RM_DEVICE_HOOKS(RM_FIELD)
	RM_DEVICE_QUERIES(RM_FIELD)
};

// Returns the entry of a dispatchable object.
struct rm_below *rm_below(void *object);

RM_INSTANCE_HOOKS(RM_PROTOTYPE)
RM_DEVICE_HOOKS(RM_PROTOTYPE)

#endif
