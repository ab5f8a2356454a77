//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package objects

/*
#include "commands.h"

#define KHR(name) ((PFN_##name##KHR)vkGetDeviceProcAddr(g->device, #name "KHR"))

typedef struct { VkResult result; uintptr_t device, queue; } opened;

static opened open_device(uintptr_t physical, uint32_t family) {
	const char *extensions[] = {
		"VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations", "VK_KHR_ray_tracing_pipeline", "VK_EXT_shader_image_atomic_int64",
	};
	VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT atomics = {TYPE(PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT), .shaderImageInt64Atomics = 1};
	VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR), &atomics, .rayTracingPipeline = 1};
	VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {TYPE(PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR), &rays, .accelerationStructure = 1};
	VkPhysicalDeviceVulkan12Features core = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &structures, .bufferDeviceAddress = 1, .shaderBufferInt64Atomics = 1};
	VkDeviceQueueCreateInfo queues = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &(float){1}};
	VkDeviceCreateInfo info = {
		TYPE(DEVICE_CREATE_INFO), &core, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues,
		.enabledExtensionCount = 4, .ppEnabledExtensionNames = extensions, .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderInt64 = 1},
	};
	VkDevice device;
	VkQueue queue;
	VkResult result = vkCreateDevice((VkPhysicalDevice)physical, &info, NULL, &device);
	if (result) return (opened){result};
	vkGetDeviceQueue(device, family, 0, &queue);
	return (opened){result, (uintptr_t)device, (uintptr_t)queue};
}

static void close_device(uintptr_t device) { vkDestroyDevice((VkDevice)device, NULL); }

// geometry is one instance at the top level, or else one triangle.
static VkAccelerationStructureGeometryKHR geometry(_Bool top, VkDeviceAddress input) {
	VkAccelerationStructureGeometryKHR one = {TYPE(ACCELERATION_STRUCTURE_GEOMETRY_KHR), .flags = VK_GEOMETRY_OPAQUE_BIT_KHR};
	if (top) {
		one.geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR;
		one.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){TYPE(ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR), .data = {input}};
	} else {
		one.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
			TYPE(ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR), .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
			.vertexData = {input}, .vertexStride = 12, .maxVertex = 2, .indexType = VK_INDEX_TYPE_NONE_KHR,
		};
	}
	return one;
}

static VkAccelerationStructureBuildGeometryInfoKHR plan(_Bool top, const VkAccelerationStructureGeometryKHR *one) {
	return (VkAccelerationStructureBuildGeometryInfoKHR){
		TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR), .geometryCount = 1, .pGeometries = one,
		.type = top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
	};
}

static VkAccelerationStructureBuildSizesInfoKHR build_sizes(gpu *g, _Bool top) {
	VkAccelerationStructureGeometryKHR one = geometry(top, 0);
	VkAccelerationStructureBuildGeometryInfoKHR info = plan(top, &one);
	VkAccelerationStructureBuildSizesInfoKHR sizes = {TYPE(ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR)};
	KHR(vkGetAccelerationStructureBuildSizes)(g->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &(uint32_t){1}, &sizes);
	return sizes;
}

typedef struct { VkAccelerationStructureKHR handle; VkDeviceAddress address; } structure;

static VkResult build(gpu *g, _Bool top, VkDescriptorBufferInfo in, VkDeviceAddress input, VkDeviceAddress scratch, structure *out) {
	VkAccelerationStructureGeometryKHR one = geometry(top, input);
	VkAccelerationStructureBuildGeometryInfoKHR info = plan(top, &one);
	VkAccelerationStructureCreateInfoKHR create = {
		TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR), .buffer = in.buffer, .offset = in.offset, .size = in.range, .type = info.type,
	};
	TRY(KHR(vkCreateAccelerationStructure)(g->device, &create, NULL, &out->handle));
	VkAccelerationStructureDeviceAddressInfoKHR where = {TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR), .accelerationStructure = out->handle};
	out->address = KHR(vkGetAccelerationStructureDeviceAddress)(g->device, &where);
	info.dstAccelerationStructure = out->handle;
	info.scratchData.deviceAddress = scratch;
	const VkAccelerationStructureBuildRangeInfoKHR *range = &(VkAccelerationStructureBuildRangeInfoKHR){1};
	TRY(begin(g));
	KHR(vkCmdBuildAccelerationStructures)(g->commands, 1, &info, &range);
	return finish(g);
}

static void destroy_structure(gpu *g, structure s) { KHR(vkDestroyAccelerationStructure)(g->device, s.handle, NULL); }

enum { HANDLE_SIZE = 32, RECORD_SIZE = 64 };

// begin_trace gives the handles of two groups, of ray generation and of a closest hit.
static VkResult begin_trace(gpu *g, structure scene, VkDescriptorBufferInfo result, char *table) {
	const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
	const uint32_t none = VK_SHADER_UNUSED_KHR;
	TRY(begin(g));
	VkWriteDescriptorSetAccelerationStructureKHR structures = {TYPE(WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR), NULL, 1, &scene.handle};
	VkWriteDescriptorSet writes[] = {
		{.descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, .pNext = &structures},
		{.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &result},
	};
	TRY(bind(g, point, VK_SHADER_STAGE_RAYGEN_BIT_KHR, writes, 2));
	VkRayTracingPipelineCreateInfoKHR pipeline = {
		TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR), .layout = g->layout, .maxPipelineRayRecursionDepth = 1, .stageCount = 2, .groupCount = 2,
		.pStages = (VkPipelineShaderStageCreateInfo[]){stage(g, 0, VK_SHADER_STAGE_RAYGEN_BIT_KHR), stage(g, 1, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR)},
		.pGroups = (VkRayTracingShaderGroupCreateInfoKHR[]){
			{TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR), NULL, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 0, none, none, none},
			{TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR), NULL, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, none, 1, none, none},
		},
	};
	TRY(KHR(vkCreateRayTracingPipelines)(g->device, 0, 0, 1, &pipeline, NULL, &g->pipeline));
	vkCmdBindPipeline(g->commands, point, g->pipeline);
	for (int i = 0; i < 2; i++) TRY(KHR(vkGetRayTracingShaderGroupHandles)(g->device, g->pipeline, i, 1, HANDLE_SIZE, table + i * RECORD_SIZE));
	return VK_SUCCESS;
}

static VkResult finish_trace(gpu *g, VkDeviceAddress table) {
	VkStridedDeviceAddressRegionKHR start = {table, RECORD_SIZE, RECORD_SIZE}, hit = {table + RECORD_SIZE, RECORD_SIZE, RECORD_SIZE}, none = {0};
	KHR(vkCmdTraceRays)(g->commands, &start, &none, &hit, &none, 1, 1, 1);
	return finish(g);
}
*/
import "C"

import (
	"unsafe"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
)

// NewRayTracer makes a second device on the same GPU, with ray tracing and 64-bit atomics on images.
func NewRayTracer(h vulkan.Handles) (_ vulkan.Handles, destroy func(), err error) {
	o := C.open_device(C.uintptr_t(h.PhysicalDevice), C.uint32_t(h.QueueFamily))
	h.Device, h.Queue, h.QueueLock = uintptr(o.device), uintptr(o.queue), nil
	h.Features = vulkan.Features{BufferDeviceAddress: true}
	h.Extensions = []string{"VK_KHR_acceleration_structure", "VK_KHR_ray_tracing_pipeline"}
	return h, func() { C.close_device(o.device) }, check(o.result)
}

// Structure is an acceleration structure: of one instance at the top level, or else of one triangle.
type Structure struct{ s C.structure }

// Address is what an instance names the structure by.
func (s Structure) Address() uint64 { return uint64(s.s.address) }

// BuildSizes returns the bytes of a Structure, and of the scratch memory for its build.
func (g *GPU) BuildSizes(top bool) (size, scratch uint64) {
	sizes := C.build_sizes(&g.gpu, C._Bool(top))
	return uint64(sizes.accelerationStructureSize), uint64(sizes.buildScratchSize)
}

// Build makes a Structure in a buffer.
func (g *GPU) Build(top bool, in, input, scratch resmgr.NativeBuffer) (s Structure, err error) {
	err = check(C.build(&g.gpu, C._Bool(top), describe(in), C.VkDeviceAddress(input.Address), C.VkDeviceAddress(scratch.Address), &s.s))
	return s, err
}

// Destroy ends a Structure.
func (g *GPU) Destroy(s Structure) { C.destroy_structure(&g.gpu, s.s) }

// Trace runs a shader of ray generation once, whose binding 0 is the scene and binding 1 the result.
// It has upload make the shader binding table.
func (g *GPU) Trace(generate, hit []byte, scene Structure, result resmgr.NativeBuffer, upload func([]byte) resmgr.NativeBuffer) error {
	if err := g.load(generate, hit); err != nil {
		return err
	}
	table := make([]byte, 2*C.RECORD_SIZE)
	if err := check(C.begin_trace(&g.gpu, scene.s, describe(result), (*C.char)(unsafe.Pointer(&table[0])))); err != nil {
		return err
	}
	return check(C.finish_trace(&g.gpu, C.VkDeviceAddress(upload(table).Address)))
}
