// The functions of one instance and of one device. Both tables live in C memory.
#ifndef RESMGR_TABLE_H
#define RESMGR_TABLE_H

#include <stdlib.h>
#include "api.h"
#include "recent.h"

#define DECLARE(result, name, params) typedef result(CALL *PFN_##name) params;
LOADER_FUNCTIONS(DECLARE)
DEBUG_FUNCTIONS(DECLARE)
INSTANCE_FUNCTIONS(DECLARE)
DEVICE_FUNCTIONS(DECLARE)
OPTIONAL_FUNCTIONS(DECLARE)
TIMELINE_FUNCTIONS(DECLARE)
HOST_COPY_FUNCTIONS(DECLARE)

enum { MAX_FAMILIES = 16 };

#define MEMBER(result, name, params) PFN_##name name;
typedef struct {
	VkInstance handle;
	INSTANCE_FUNCTIONS(MEMBER)
} instance_table;

typedef struct {
	VkDevice handle;
	DEVICE_FUNCTIONS(MEMBER)
	OPTIONAL_FUNCTIONS(MEMBER) // null unless enabled
	TIMELINE_FUNCTIONS(MEMBER) // likewise
	HOST_COPY_FUNCTIONS(MEMBER) // likewise
	_Bool priorities;
	const VkAllocationCallbacks *callbacks; // for memory; may be null
	uint32_t family_count, families[MAX_FAMILIES]; // that share buffers and concurrent images
} device_table;

// CHAIN puts a structure in another's pNext chain.
#define CHAIN(head, link) ((link).pNext = (void *)(head).pNext, (head).pNext = &(link))

#define LOOK_UP(loader, instance, name) ((PFN_##name)((PFN_vkGetInstanceProcAddr)(loader))(instance, #name))

// Go holds a device's table as an integer, which spares every call cgo's pointer check.
#define DEVICE(table) const device_table *d = (const device_table *)(table)

#endif
