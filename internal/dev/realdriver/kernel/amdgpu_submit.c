// libdrm_amdgpu's contexts, submits and fences. Work is done as soon as it is submitted.
#include "kernel.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>

int amdgpu_cs_ctx_create2(amdgpu_device_handle device, uint32_t priority, amdgpu_context_handle *context) {
	*context = (amdgpu_context_handle)1;
	return 0;
}

int amdgpu_cs_ctx_free(amdgpu_context_handle context) { return 0; }

int amdgpu_cs_submit_raw2(amdgpu_device_handle device, amdgpu_context_handle context, uint32_t bo_list, int count,
			  struct drm_amdgpu_cs_chunk *chunks, uint64_t *serial) {
	static _Atomic uint64_t last;
	*serial = ++last;
	return 0;
}

void amdgpu_cs_chunk_fence_info_to_data(struct amdgpu_cs_fence_info *fence, struct drm_amdgpu_cs_chunk_data *data) {}

int amdgpu_cs_query_fence_status(struct amdgpu_cs_fence *fence, uint64_t timeout, uint64_t flags, uint32_t *done) {
	*done = 1;
	return 0;
}

int amdgpu_cs_create_syncobj2(amdgpu_device_handle device, uint32_t flags, uint32_t *handle) {
	*handle = new_handle();
	return 0;
}

int amdgpu_cs_syncobj_export_sync_file(amdgpu_device_handle device, uint32_t handle, int *fd) {
	*fd = -1;
	return 0;
}

int amdgpu_cs_syncobj_export_sync_file2(amdgpu_device_handle device, uint32_t handle, uint64_t point, uint32_t flags, int *fd) {
	return amdgpu_cs_syncobj_export_sync_file(device, handle, fd);
}

int amdgpu_cs_destroy_syncobj(amdgpu_device_handle device, uint32_t handle) { return 0; }
int amdgpu_cs_syncobj_import_sync_file(amdgpu_device_handle device, uint32_t handle, int fd) { return 0; }
int amdgpu_cs_syncobj_query2(amdgpu_device_handle device, uint32_t *handles, uint64_t *points, unsigned count, uint32_t flags) { return 0; }

int amdgpu_cs_syncobj_transfer(amdgpu_device_handle device, uint32_t to, uint64_t to_point, uint32_t from, uint64_t from_point, uint32_t flags) {
	return 0;
}
