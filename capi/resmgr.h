/* resmgr: a GPU memory manager for Vulkan and OpenGL. This header is C99, and C++ too. It needs no other API's header.
 * docs/c.md tells how to link the library, and what its Go runtime means for a program.
 *
 * Results  Every call that can fail returns a resmgr_result, and resmgr_last_error has the reason in words.
 *          A call that fails changes nothing, unless it says so, and sets its outputs to zero.
 * Handles  A handle is a 64-bit value, and 0 names nothing. One that is stale, is of another kind or belongs to
 *          another manager gives an error. Each is released or closed exactly once.
 * Structs  Zero a struct, set its struct_size to its sizeof, and set the fields that you need: zero is always the
 *          default. The same goes for one that a call fills. Later releases add fields at the end. A shorter struct
 *          works as if the rest were zero, and a longer one is refused unless all that this release does not know is zero.
 *          Where a call says that a struct is optional, NULL stands for one of zeros.
 * Memory   Text is UTF-8, and NULL is empty text. A call copies what it needs before it returns, unless it says otherwise.
 * Threads  Any thread may make any call, but for those marked "Render thread". That is the one thread that submits to the
 *          Vulkan queue, or on which the OpenGL context is current.
 * Callbacks must return: no exception or longjmp may leave one. One that runs on "any thread" may run on one of resmgr's.
 */
#ifndef RESMGR_H
#define RESMGR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ---- */

typedef int32_t resmgr_result;
enum {
	RESMGR_OK = 0,
	RESMGR_ERROR_FAILED = -1,          /* anything that has no code of its own, such as a damaged file */
	RESMGR_ERROR_INVALID = -2,         /* an impossible argument, or a call out of order */
	RESMGR_ERROR_STALE_HANDLE = -3,    /* a handle that is zero, of another kind or owner, or of a released resource */
	RESMGR_ERROR_CLOSED = -4,          /* the handle of anything but a resource that has been closed or released */
	RESMGR_ERROR_OVER_BUDGET = -5,     /* the message names the budget and its largest holders */
	RESMGR_ERROR_BACKLOG = -6,         /* queued uploads hold the room: try again after a flush or in the next frame */
	RESMGR_ERROR_OUT_OF_MEMORY = -7,   /* the driver, or a full pool, refused what the budget allowed */
	RESMGR_ERROR_PENDING = -8,         /* the resource has no native object yet: try again in the next frame */
	RESMGR_ERROR_UNSUPPORTED = -9,     /* by the device or the profile; also a struct's field that this release lacks */
	RESMGR_ERROR_LEAKED = -10,         /* from resmgr_close, which has closed all the same */
	RESMGR_ERROR_DEVICE_LOST = -11,    /* for good; resmgr_close still reports and frees */
	RESMGR_ERROR_TIMEOUT = -12,        /* a wait gave up, and can be repeated */
	RESMGR_ERROR_NO_DRIVER = -13,      /* the machine, or this build, has no Vulkan or no OpenGL */
	RESMGR_ERROR_NO_CONTEXT = -14,     /* the OpenGL context is not current on this thread */
	RESMGR_ERROR_NOT_FOUND = -15,      /* a file, a budget, an attribute or a material's slot */
	RESMGR_ERROR_SOURCE_CHANGED = -16, /* a source no longer gives what the resource was made from */
	RESMGR_ERROR_CANCELLED = -17,      /* a load whose loader has closed */
	RESMGR_ERROR_FORKED = -18,         /* any call in the child of a fork */
	RESMGR_ERROR_INTERNAL = -19,       /* a bug in resmgr; the message has its stack */
	RESMGR_ERROR_CORRUPTED = -20       /* something wrote past the end of an allocation */
};

/* The message of this thread's last failed call, or "". It is good until the thread's next call that fails. */
const char *resmgr_last_error(void);

/* Gives the library's release, such as "v1.2.0", in text that lasts for ever. */
resmgr_result resmgr_get_version(const char **version);

/* ---- Handles and callbacks ---- */

typedef uint64_t resmgr_device, resmgr_manager, resmgr_read, resmgr_pool, resmgr_compaction, resmgr_loader, resmgr_asset;
typedef uint64_t resmgr_texture, resmgr_buffer, resmgr_tracked;
typedef uint64_t resmgr_resource;  /* any of those three */
typedef uint64_t resmgr_allocator; /* a manager is one too */
typedef uint64_t resmgr_allocation;

typedef void (*resmgr_function)(void);

/* Takes text, which is good until it returns. It runs on any thread, and must not call resmgr, Vulkan or OpenGL. */
typedef void (*resmgr_text_fn)(void *user, const char *text);

/* ---- Devices ---- */

/* The features that a VkDevice has enabled. resmgr needs none, and uses none that is left out. */
enum {
	RESMGR_FEATURE_TEXTURE_COMPRESSION_BC = 1 << 0,
	RESMGR_FEATURE_TEXTURE_COMPRESSION_ETC2 = 1 << 1,
	RESMGR_FEATURE_TEXTURE_COMPRESSION_ASTC_LDR = 1 << 2,
	RESMGR_FEATURE_IMAGE_CUBE_ARRAY = 1 << 3,
	RESMGR_FEATURE_SHADER_STORAGE_IMAGE_MULTISAMPLE = 1 << 4,
	RESMGR_FEATURE_MULTISAMPLE_ARRAY_IMAGE = 1 << 5, /* always on without VK_KHR_portability_subset */
	RESMGR_FEATURE_BUFFER_DEVICE_ADDRESS = 1 << 6,
	RESMGR_FEATURE_MEMORY_PRIORITY = 1 << 7,
	RESMGR_FEATURE_TIMELINE_SEMAPHORE = 1 << 8,
	RESMGR_FEATURE_SPARSE_RESIDENCY = 1 << 9 /* both sparseBinding and sparseResidencyImage2D; without it, virtual textures take an atlas */
};

enum {
	RESMGR_DEVICE_SEPARATE_BUFFERS = 1 << 0, /* Vulkan: a VkBuffer for each buffer, rather than ranges of a few */
	RESMGR_DEVICE_VALIDATE = 1 << 1,         /* opening only: Vulkan's validation layer, or OpenGL's debug output */
	RESMGR_DEVICE_LABELS = 1 << 2,           /* opening Vulkan only: name objects for debuggers */
	RESMGR_DEVICE_TRANSFER_QUEUE = 1 << 3    /* opening Vulkan or the simulator only: upload on a second queue, if there is one */
};

typedef struct resmgr_vulkan {
	size_t struct_size;
	resmgr_function get_instance_proc_addr;    /* the default is that of the system's loader */
	void *instance, *physical_device, *device; /* VkInstance, VkPhysicalDevice, VkDevice */
	/* The VkQueue that the program draws on, where resmgr submits too. Without one the device serves only
	 * resmgr_new_allocator, and may be of Vulkan 1.0. */
	void *queue;
	void *transfer_queue; /* optional, for uploads from a thread of resmgr's; it needs timeline semaphores */
	uint32_t queue_family, transfer_family;
	const uint32_t *other_families; /* of the program's other queues, for RESMGR_USAGE_CONCURRENT */
	size_t other_family_count;
	/* The enabled extensions. Of use are VK_EXT_memory_budget, VK_EXT_debug_utils and VK_KHR_external_memory_fd or _win32. */
	const char *const *extensions;
	size_t extension_count;
	uint32_t api_version; /* of the VkApplicationInfo: 1.1 or later */
	uint32_t features;    /* RESMGR_FEATURE_ */
	uint64_t flags;       /* RESMGR_DEVICE_ */
	/* Called on any thread, with true before each submit and with false after it. It can be left out if only the render thread
	 * uses queue, and the program never uses transfer_queue, as vkDeviceWaitIdle does. Do not hold that lock while you call resmgr. */
	void (*lock_queue)(void *user, bool lock);
	void *user;
	void *sparse_queue; /* a VkQueue that can do sparse binding, if the family of queue cannot; it may be transfer_queue */
} resmgr_vulkan;

/* Shares the program's Vulkan device, which must outlive the result. */
resmgr_result resmgr_attach_vulkan(const resmgr_vulkan *vulkan, resmgr_device *device);

/* Gives the objects behind a Vulkan device, without the lists and the callback. Submit to its queue on the render thread alone. */
resmgr_result resmgr_get_vulkan(resmgr_device device, resmgr_vulkan *vulkan);

/* Gives a timeline VkSemaphore, and its value once all is done that resmgr has submitted for resources with
 * RESMGR_USAGE_CONCURRENT. Call it after using those, and have the work on another queue wait for it. */
resmgr_result resmgr_vulkan_submitted(resmgr_device device, uint64_t *semaphore, uint64_t *value);

/* Names submitted work on another queue, by the timeline VkSemaphore and value that it signals. The open frame
 * is finished only once that work is, so what is released until then outlives it. It does not wait itself. */
resmgr_result resmgr_vulkan_await(resmgr_device device, uint64_t semaphore, uint64_t value);

typedef struct resmgr_opengl {
	size_t struct_size;
	resmgr_function (*get_proc_address)(const char *name); /* such as glfwGetProcAddress; the default asks the window system */
	uint64_t vram;                                         /* the default is what the driver tells, or else 2 GiB */
	/* If set, uploads leave the render thread. It is called on a thread of resmgr's: with true to make current there
	 * a second context that shares objects with the first, and at the end with false. It returns whether it could. */
	bool (*shared_context)(void *user, bool current);
	resmgr_text_fn on_message; /* gets each error that the program left for glGetError; the default prints it */
	void *user;
} resmgr_opengl;

/* Shares the context that is current on this thread, of OpenGL 3.3 or later. resmgr restores every
 * binding that it changes. The struct is optional. Render thread. */
resmgr_result resmgr_attach_opengl(const resmgr_opengl *opengl, resmgr_device *device);

enum { RESMGR_API_VULKAN = 0, RESMGR_API_OPENGL = 1, RESMGR_API_SIM = 2 };

typedef struct resmgr_device_options {
	size_t struct_size;
	uint64_t api;   /* RESMGR_API_ */
	uint64_t flags; /* RESMGR_DEVICE_ */
	/* Vulkan: part of the GPU's name; the default is the best. The simulator: a layout's name or file; the default is a card of 8 GiB. */
	const char *gpu;
	resmgr_text_fn on_message; /* gets the messages of validation; the default prints them */
	void *user;
} resmgr_device_options;

/* Opens a device with no window, for tools and tests. The simulator needs no driver. OpenGL needs EGL or WGL, and
 * leaves its context current on this thread, which becomes the render thread. The struct is optional. */
resmgr_result resmgr_open_device(const resmgr_device_options *options, resmgr_device *device);

/* Gives the GPU's name, which is good until the device is closed. */
resmgr_result resmgr_get_device_name(resmgr_device device, const char **name);

/* Ends a device. It fails while a manager or allocator uses it. Render thread. */
resmgr_result resmgr_close_device(resmgr_device device);

/* ---- Managers, budgets and reports ----
 *
 * A profile is given as text: the name of a built-in one, such as "steam-deck"; the path of a file; or, if the text has
 * a newline, the TOML itself, such as "[vram]\nlimit = \"2 GiB\"". The default is the device's own size. See docs/profiles.md.
 * The variables RESMGR_PROFILE, _REPORT, _TRACE, _SOCKET, _NAME, _PRIORITY and _MINIMUM outrank what the program gives.
 */

/* How to join `resmgr daemon`, which shares a GPU between programs, now or whenever it runs. */
typedef struct resmgr_sharing {
	size_t struct_size;
	const char *socket; /* the default is the daemon's */
	const char *name;   /* the default is that of the program's file */
	const char *gpu;    /* tells two GPUs of one model apart */
	uint64_t priority;  /* a weight from 1 to 1,000; the default is 1 */
	uint64_t minimum;   /* the VRAM that is kept for this program */
} resmgr_sharing;

typedef struct resmgr_pressure {
	size_t struct_size;
	uint64_t limit, used; /* of VRAM */
	uint64_t evicted;     /* bytes, since the frame before */
	uint64_t degraded;    /* how many resources that frame used at less than the level that they want */
	uint64_t excess;      /* how far VRAM stays above its limit with all evicted that can be */
} resmgr_pressure;

enum {
	/* Native objects change in resmgr_begin_frame alone, and each is listed as changed, so that a table of descriptors can keep them. */
	RESMGR_MANAGER_BINDLESS = 1 << 0,
	RESMGR_MANAGER_ALWAYS_STAGE = 1 << 1,  /* never write a new buffer's content in place */
	RESMGR_MANAGER_TRACE_RELEASES = 1 << 2 /* the message for a stale handle says where it was released */
};

typedef struct resmgr_options {
	size_t struct_size;
	const char *profile;
	uint64_t flags;                /* RESMGR_MANAGER_ */
	uint32_t frames_in_flight;     /* the default is 2 */
	uint32_t timeout_ms;           /* of each wait for the GPU or a source; the default is 30 seconds */
	uint64_t block_size;           /* by default blocks start small, and grow */
	uint64_t staging_size;         /* the default is 1/64 of the budget, at most 64 MiB */
	uint64_t move_bytes_per_frame; /* for defragmenting; the default is 16 MiB */
	const char *spill_folder;      /* for evicted content that has no source and no room in RAM */
	const char *report_file;       /* gets the whole report at the end, as from resmgr_save_report */
	const char *trace_file;        /* gets every event, for `resmgr report` and `resmgr replay` */
	const resmgr_sharing *sharing;
	resmgr_text_fn on_report; /* gets leaks and other findings at the end; the default prints them to standard error */
	/* Called at the end of a resmgr_begin_frame that found memory short. It may call resmgr, and release things. */
	void (*on_pressure)(void *user, const resmgr_pressure *pressure);
	void *user;
	uint64_t feedback_size; /* of the buffer of resmgr_use_feedback: a multiple of 4 KiB up to 16 MiB; the default is 256 KiB */
	uint64_t atlas_size;    /* of the atlas that the virtual textures of one format share; the default follows the budget */
} resmgr_options;

/* Starts managing a device. The struct is optional. Render thread. */
resmgr_result resmgr_new_manager(resmgr_device device, const resmgr_options *options, resmgr_manager *manager);

/* Ends a manager or allocator: waits for the GPU, reports leaks with their stacks, and frees everything, leaks and loaders
 * included. Unless it gives RESMGR_ERROR_NO_CONTEXT or _INVALID, all of its handles have then ended. Render thread, for a manager. */
resmgr_result resmgr_close(resmgr_allocator owner);

/* Changes the budgets. The next frames evict down to them. */
resmgr_result resmgr_set_profile(resmgr_manager manager, const char *profile);

typedef struct resmgr_budget {
	size_t struct_size;
	uint64_t limit; /* 0 for none */
	uint64_t used, peak;
} resmgr_budget;

/* Gives the budget "vram" or "ram", which is cheap enough for every frame; or "unified" or a profile's category, which visits every resource. */
resmgr_result resmgr_get_budget(resmgr_allocator owner, const char *name, resmgr_budget *budget);

enum { RESMGR_REPORT_TEXT = 0, RESMGR_REPORT_JSON = 1, RESMGR_REPORT_HTML = 2 };

/* Describes the budgets, heaps and resources of this moment, in one call of write, on this thread. See docs/report.md. */
resmgr_result resmgr_write_report(resmgr_allocator owner, uint32_t format, resmgr_text_fn write, void *user);

/* Writes that to a file: as text if its name ends in .txt, as a page if in .html, and else as JSON. */
resmgr_result resmgr_save_report(resmgr_allocator owner, const char *path);

typedef struct resmgr_lease {
	size_t struct_size;
	uint64_t bytes;         /* the limit that the daemon last set for VRAM, or 0 */
	uint32_t joined;        /* 1 while a daemon is connected */
	uint32_t minimum_unmet; /* 1 if other programs' minimums leave no room for this one's */
} resmgr_lease;

resmgr_result resmgr_get_lease(resmgr_manager manager, resmgr_lease *lease);
resmgr_result resmgr_set_sharing_priority(resmgr_manager manager, uint32_t priority);

/* ---- Frames ---- */

/* Opens a frame. It waits while too many are on the GPU, frees what they are done with,
 * evicts, streams and moves resources, and submits queued writes. Render thread. */
resmgr_result resmgr_begin_frame(resmgr_manager manager);

/* Closes the frame and places its fence. Call it after the frame's last submit. Render thread. */
resmgr_result resmgr_end_frame(resmgr_manager manager);

/* Gives the number of the open frame, or else of the next, and how many the GPU has finished. */
resmgr_result resmgr_get_frame(resmgr_manager manager, uint64_t *current, uint64_t *finished);

/* Submits queued writes, and frees what the GPU is done with. A program with no frames needs only this. Render thread. */
resmgr_result resmgr_flush(resmgr_manager manager);

/* Flushes, waits for the GPU, and frees all that it can. Render thread. */
resmgr_result resmgr_wait_idle(resmgr_manager manager);

/* Lists the textures or buffers that this frame began with a new native object: fetch each again, and update what held the old one.
 * The list is good until the next resmgr_begin_frame. Render thread. */
resmgr_result resmgr_changed_textures(resmgr_manager manager, const resmgr_texture **textures, size_t *count);
resmgr_result resmgr_changed_buffers(resmgr_manager manager, const resmgr_buffer **buffers, size_t *count);

/* ---- Textures and buffers ---- */

/* A format has the value of the same VkFormat, which can be given as it is. The end of this file names them. */
typedef uint32_t resmgr_format;

/* Gives the format that glTexImage would make from these arguments. Give 0 for the last two if there are no pixels. */
resmgr_result resmgr_opengl_format(uint32_t internal_format, uint32_t pixel_format, uint32_t pixel_type, resmgr_format *format);

/* Gives the bytes of one tightly packed image. */
resmgr_result resmgr_image_size(resmgr_format format, uint32_t width, uint32_t height, uint32_t depth, uint64_t *size);

enum {
	RESMGR_USAGE_VERTEX = 1 << 0,
	RESMGR_USAGE_INDEX = 1 << 1,
	RESMGR_USAGE_UNIFORM = 1 << 2,
	RESMGR_USAGE_INDIRECT = 1 << 3,
	RESMGR_USAGE_TEXEL = 1 << 4,
	RESMGR_USAGE_STORAGE = 1 << 5, /* of a buffer or a texture */
	RESMGR_USAGE_SAMPLED = 1 << 6,
	RESMGR_USAGE_RENDER_TARGET = 1 << 7,     /* colour or depth, by the format */
	RESMGR_USAGE_ADDRESSED = 1 << 8,         /* the buffer has a device address */
	RESMGR_USAGE_TRANSIENT = 1 << 9,         /* a render target whose content never outlives a pass */
	RESMGR_USAGE_INPUT_ATTACHMENT = 1 << 10, /* a render target that a later subpass reads */
	RESMGR_USAGE_ACCELERATION_STRUCTURE = 1 << 11,
	RESMGR_USAGE_BUILD_INPUT = 1 << 12,
	RESMGR_USAGE_SHADER_TABLE = 1 << 13,
	RESMGR_USAGE_CONCURRENT = 1 << 15 /* the program's other Vulkan queues may use it */
};

enum {
	RESMGR_IMMUTABLE = 1 << 0,    /* nothing writes it once it is made, so that equal resources are held once */
	RESMGR_MOVABLE = 1 << 1,      /* resmgr_begin_frame may move it, to defragment */
	RESMGR_EVICTABLE = 1 << 2,    /* it may leave VRAM, a texture level by level, and comes back when it is used */
	RESMGR_CUBE = 1 << 3,         /* this and the rest are for textures */
	RESMGR_ARRAY = 1 << 4,        /* an array even with one layer */
	RESMGR_GENERATE_MIPS = 1 << 5 /* content is level 0 alone, and the GPU filters the rest */
};

enum { RESMGR_ALL_LEVELS = -1 };

/* Who reads and writes memory. The three in the middle are mapped. */
enum {
	RESMGR_ACCESS_GPU_ONLY = 0,
	RESMGR_ACCESS_UPLOAD = 1,   /* the host writes it in order; outside VRAM if possible */
	RESMGR_ACCESS_READBACK = 2, /* cached if possible */
	RESMGR_ACCESS_DYNAMIC = 3,  /* in VRAM if any of that can be mapped */
	RESMGR_ACCESS_LAZY = 4,     /* allocations only: for transient attachments */
	RESMGR_ACCESS_EXACT = 5     /* allocations only: the first type that type_bits allows, whatever its flags */
};

/* How memory is shared with another process or API. */
enum { RESMGR_HANDLE_OPAQUE_FD = 1, RESMGR_HANDLE_OPAQUE_WIN32 = 2 };

typedef struct resmgr_texture_desc {
	size_t struct_size;
	const char *name, *category; /* for reports, and for the profile's limits */
	resmgr_format format;
	uint32_t width, height;
	uint32_t depth;  /* above 1, a 3D texture */
	uint32_t layers; /* above 1, an array; of a cube array, the number of cubes */
	int32_t levels;  /* the default is 1, or all with RESMGR_GENERATE_MIPS */
	uint32_t samples;
	uint32_t usage;                      /* RESMGR_USAGE_; the default is sampled */
	uint32_t flags;                      /* RESMGR_IMMUTABLE and those after it */
	int32_t priority;                    /* from -128 to 127: lower ones are evicted first */
	resmgr_format view_formats[3];       /* the other formats that a view may have */
	uint32_t vulkan_usage, vulkan_flags; /* further VkImageUsageFlags and VkImageCreateFlags */
	uint32_t export_type;                /* RESMGR_HANDLE_, for resmgr_export */
	resmgr_pool pool;
	const void *allocate_next; /* a chain for VkMemoryAllocateInfo, which must last while the resource is pending */
} resmgr_texture_desc;

typedef struct resmgr_buffer_desc {
	size_t struct_size;
	const char *name, *category;
	uint64_t size;
	uint32_t usage;
	uint32_t flags;
	int32_t priority;
	uint32_t access;       /* RESMGR_ACCESS_, to keep it mapped for life */
	uint64_t align;        /* what its offset is a multiple of; up to 65,536, and need not be a power of two */
	uint32_t vulkan_usage; /* further VkBufferUsageFlags */
	uint32_t export_type;
	resmgr_pool pool;
	const void *allocate_next;
} resmgr_buffer_desc;

/* Makes a texture. The pixels are tightly packed, largest level first, and within a level by layer, face, slice and row.
 * With NULL and 0 the content is undefined until it is written. */
resmgr_result resmgr_new_texture(resmgr_manager manager, const resmgr_texture_desc *desc, const void *pixels, size_t size, resmgr_texture *texture);

/* Makes a buffer. The data fills its start, and may be NULL with a size of 0. */
resmgr_result resmgr_new_buffer(resmgr_manager manager, const resmgr_buffer_desc *desc, const void *data, size_t size, resmgr_buffer *buffer);

/* A source gives a resource's content. Making the resource reads all of it, unless that is virtual. An evictable
 * or virtual one reads parts later, on any thread and on several at once, so the content must not change. */
typedef struct resmgr_source {
	size_t struct_size;
	bool (*read)(void *user, void *into, size_t size, uint64_t offset); /* returns whether it gave all the bytes */
	/* Optional. Once the struct has been accepted it is called exactly once, on any thread, after the last read, even if the
	 * create fails. For an evictable or virtual resource that can be minutes after its release, and is at the latest in resmgr_close. */
	void (*done)(void *user);
	void *user;
} resmgr_source;

resmgr_result resmgr_new_texture_from(resmgr_manager manager, const resmgr_texture_desc *desc, const resmgr_source *source, resmgr_texture *texture);
resmgr_result resmgr_new_buffer_from(resmgr_manager manager, const resmgr_buffer_desc *desc, const resmgr_source *source, resmgr_buffer *buffer);

/* Succeeds if the device and the profile allow such a texture. It ignores the budget. */
resmgr_result resmgr_supports(resmgr_manager manager, const resmgr_texture_desc *desc);

/* Tells whether a sampler can filter a format linearly. */
resmgr_result resmgr_filters(resmgr_manager manager, resmgr_format format, bool *filters);

/* Gives a resource's descriptor with its defaults filled in, and with no text, pool or chain. */
resmgr_result resmgr_describe_texture(resmgr_manager manager, resmgr_texture texture, resmgr_texture_desc *desc);
resmgr_result resmgr_describe_buffer(resmgr_manager manager, resmgr_buffer buffer, resmgr_buffer_desc *desc);

/* Counts an object that the program makes itself, such as a swapchain, in the budget and in reports. Call it before making that. */
resmgr_result resmgr_track_texture(resmgr_manager manager, const resmgr_texture_desc *desc, resmgr_tracked *tracked);
resmgr_result resmgr_track_buffer(resmgr_manager manager, const resmgr_buffer_desc *desc, resmgr_tracked *tracked);

/* Makes a handle stale. The resource goes with its last handle, and its memory is reused once the GPU is done with it. */
resmgr_result resmgr_release(resmgr_manager manager, resmgr_resource resource);

/* Gives a second handle on a texture or buffer, to be released on its own. If that leaks, the report points here. */
resmgr_result resmgr_retain(resmgr_manager manager, resmgr_resource resource, resmgr_resource *retained);

/* Gives a new handle in place of the old, which becomes stale with all its copies. */
resmgr_result resmgr_move(resmgr_manager manager, resmgr_resource resource, resmgr_resource *moved);

/* Makes old, and all handles retained from it, name the resource of with, whose handle it releases. The next frame lists them as changed. */
resmgr_result resmgr_replace(resmgr_manager manager, resmgr_resource old, resmgr_resource with);

/* Gives a buffer new memory and content, as glBufferData does. Fetch its native object again. */
resmgr_result resmgr_resize_buffer(resmgr_manager manager, resmgr_buffer buffer, uint64_t new_size, const void *data, size_t size);

/* A texture or a buffer that a frame needs only from one pass to another, both included. */
typedef struct resmgr_aliased {
	size_t struct_size;
	const resmgr_texture_desc *texture; /* set one of the two */
	const resmgr_buffer_desc *buffer;
	uint32_t first_pass, last_pass;
} resmgr_aliased;

/* Makes count resources in one piece of memory, where those whose passes never overlap may share bytes. Each is released on its own.
 * Content and layout are undefined when a resource's first pass starts. Not on OpenGL. Render thread. */
resmgr_result resmgr_new_aliased(resmgr_manager manager, const resmgr_aliased *items, size_t count, resmgr_resource *resources);

/* ---- Content ---- */

/* A box of texels in one level. An extent of zero reaches to the end, so a region is optional: NULL is all of level 0. */
typedef struct resmgr_region {
	size_t struct_size;
	uint32_t level;
	uint32_t x, y, z, width, height, depth;
	uint32_t layer, layers; /* a cube has six: +X, -X, +Y, -Y, +Z, -Z */
	uint32_t plane;         /* 1 for stencil or chroma */
} resmgr_region;

/* Queues new content. Writes take effect in order, at the next submit: after all work that the program has submitted by then.
 * row_pitch is the bytes from one row of blocks to the next, or 0 if they are tightly packed. */
resmgr_result resmgr_write_texture(resmgr_manager manager, resmgr_texture texture, const resmgr_region *region, const void *pixels, size_t size, size_t row_pitch);
resmgr_result resmgr_write_buffer(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, const void *data, size_t size);

/* Queues the filtering of level 0 into the others, for a texture with RESMGR_GENERATE_MIPS. */
resmgr_result resmgr_generate_mips(resmgr_manager manager, resmgr_texture texture);

/* Reads a whole level or buffer, whose size must be the one given. It waits for the GPU. Render thread. */
resmgr_result resmgr_read_texture(resmgr_manager manager, resmgr_texture texture, uint32_t level, void *into, size_t size);
resmgr_result resmgr_read_buffer(resmgr_manager manager, resmgr_buffer buffer, void *into, size_t size);

/* Starts to read a part, and does not wait. The memory is the manager's until the read has arrived, or the manager is closed. Render thread. */
resmgr_result resmgr_start_read_texture(resmgr_manager manager, resmgr_texture texture, const resmgr_region *region, void *into, size_t size, resmgr_read *read);
resmgr_result resmgr_start_read_buffer(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, void *into, size_t size, resmgr_read *read);

/* Tells whether a read has arrived, or waits until it has. Either ends the handle of one that has. Render thread. */
resmgr_result resmgr_poll_read(resmgr_read read, bool *arrived);
resmgr_result resmgr_wait_read(resmgr_read read);

/* Gives the bytes of a buffer that has an access. They are good until it is released, resized or replaced. The GPU uses the
 * very same memory. On OpenGL a new buffer is pending until the render thread has flushed, begun a frame or used it. */
resmgr_result resmgr_mapped(resmgr_manager manager, resmgr_buffer buffer, void **bytes);

/* Shows the GPU what the host wrote there, or the host what the GPU wrote. On coherent memory they do nothing. */
resmgr_result resmgr_flush_mapped(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, uint64_t size);
resmgr_result resmgr_invalidate_mapped(resmgr_manager manager, resmgr_buffer buffer, uint64_t offset, uint64_t size);

/* ---- Native objects ---- */

typedef struct resmgr_native_texture {
	size_t struct_size;
	uint64_t image, view;  /* Vulkan: the VkImage and a VkImageView */
	uint32_t layout;       /* Vulkan: the VkImageLayout that it is in, and must be in again whenever resmgr submits */
	uint32_t name, target; /* OpenGL */
	uint32_t level;        /* the texture's level that is the object's level 0: above 0 while larger ones are evicted */
	uint64_t serial;       /* never the same for two objects, as the API's own numbers may be: key your caches by it */
} resmgr_native_texture;

typedef struct resmgr_native_buffer {
	size_t struct_size;
	uint64_t buffer;       /* Vulkan: the VkBuffer */
	uint32_t name;         /* OpenGL */
	uint32_t reserved;     /* zero */
	uint64_t offset, size; /* always bind with these: it is usually a range of a larger buffer */
	uint64_t address;      /* the VkDeviceAddress, with RESMGR_USAGE_ADDRESSED */
	uint64_t serial;
} resmgr_native_buffer;

/* Gives the native object, first submitting the writes that are queued for it. It may be kept until the handle is released or listed
 * as changed. A movable or evictable resource needs this call in each frame that touches it, unless the manager is bindless.
 * An evicted texture gives the levels that it has, and the rest are brought back. Render thread or, inside a frame, any thread. */
resmgr_result resmgr_use_texture(resmgr_manager manager, resmgr_texture texture, resmgr_native_texture *native);
resmgr_result resmgr_use_buffer(resmgr_manager manager, resmgr_buffer buffer, resmgr_native_buffer *native);

/* The same, but they count as no use: nothing is brought back, kept or waited for. */
resmgr_result resmgr_peek_texture(resmgr_manager manager, resmgr_texture texture, resmgr_native_texture *native);
resmgr_result resmgr_peek_buffer(resmgr_manager manager, resmgr_buffer buffer, resmgr_native_buffer *native);

/* Counts a use of each texture or buffer, and fetches nothing. It passes over stale handles, and returns the error of one. */
resmgr_result resmgr_mark_used(resmgr_manager manager, const resmgr_resource *resources, size_t count);

/* A part of a texture, as a shader or a framebuffer is to see it. A count of zero reaches to the last. */
typedef struct resmgr_view {
	size_t struct_size;
	uint32_t level, levels;
	uint32_t layer, layers; /* if these and flags are zero it has the texture's own shape; else it is 2D for one layer */
	uint32_t flags;         /* RESMGR_CUBE, RESMGR_ARRAY */
	resmgr_format format;   /* one of view_formats; the default is the texture's own */
	uint32_t plane;
	char swizzle[4]; /* four of r, g, b, a, 0 and 1, or all zero */
} resmgr_view;

/* Use and peek for a view. The manager makes it once, and ends it with the native texture. OpenGL needs 4.3 or ARB_texture_view. */
resmgr_result resmgr_use_view(resmgr_manager manager, resmgr_texture texture, const resmgr_view *view, resmgr_native_texture *native);
resmgr_result resmgr_peek_view(resmgr_manager manager, resmgr_texture texture, const resmgr_view *view, resmgr_native_texture *native);

/* Copies uniforms, vertices or other data of the open frame to mapped memory. The range is good until the frame ends, and needs no release. */
resmgr_result resmgr_frame_data(resmgr_manager manager, const void *data, size_t size, resmgr_native_buffer *native);

/* The same for bytes that the caller writes in place, before it submits what reads them. They need no flush. */
resmgr_result resmgr_map_frame_data(resmgr_manager manager, size_t size, void **bytes, resmgr_native_buffer *native);

/* ---- Streaming ---- */

enum {
	RESMGR_STATE_PENDING = 1, /* it has its content, but no native object yet */
	RESMGR_STATE_READY = 2,
	RESMGR_STATE_PARTIAL = 3, /* a texture that lacks its largest levels */
	RESMGR_STATE_EVICTED = 4,
	RESMGR_STATE_FAILED = 5 /* resmgr_wait_resident gives the cause; the handle is still to be released */
};

resmgr_result resmgr_get_state(resmgr_manager manager, resmgr_resource resource, uint32_t *state);

/* Asks for an evictable resource to be brought back before it is used, from memory that is free or unused. */
resmgr_result resmgr_prefetch(resmgr_manager manager, resmgr_resource resource);

/* Gives the finest level that the program needs. Finer ones are not brought back, and are the first to go. */
resmgr_result resmgr_hint(resmgr_manager manager, resmgr_texture texture, uint32_t level);

/* Has all of a resource brought back and kept, until it is unpinned or this handle is released. */
resmgr_result resmgr_pin(resmgr_manager manager, resmgr_resource resource);
resmgr_result resmgr_unpin(resmgr_manager manager, resmgr_resource resource);

/* Returns once all of a resource is on the device, evicting others if need be. Render thread. */
resmgr_result resmgr_wait_resident(resmgr_manager manager, resmgr_resource resource);

/* Tells whether levels are still on their way, or may yet be. */
resmgr_result resmgr_is_streaming(resmgr_manager manager, bool *streaming);

/* ---- Feedback and virtual textures ----
 *
 * Their shaders include resmgr.glsl, which is installed in share/resmgr. See docs/streaming.md and docs/virtual.md.
 */

/* Gives the storage buffer in which shaders record what they wanted. The first call makes it, and it never changes.
 * Render thread or, inside a frame, any thread; on OpenGL the first call is the render thread's. */
resmgr_result resmgr_use_feedback(resmgr_manager manager, resmgr_native_buffer *native);

/* Gives the number, never 0, that a shader passes to resmgrFeedback. From now on the texture wants only the levels that are asked for. */
resmgr_result resmgr_feedback_id(resmgr_manager manager, resmgr_texture texture, uint32_t *id);

/* Asks for a level and the coarser ones, as a shader's feedback does; of a virtual texture, for the box alone. Repeat it in each frame that needs them. */
resmgr_result resmgr_request_region(resmgr_manager manager, resmgr_texture texture, const resmgr_region *region);

enum {
	RESMGR_VIRTUAL_REPEAT = 1 << 0, /* its sampler repeats, and does not clamp to the edge */
	RESMGR_VIRTUAL_ATLAS = 1 << 1   /* keep its tiles in an atlas even where the device could bind them sparsely */
};

typedef struct resmgr_virtual_desc {
	size_t struct_size;
	const char *name, *category;
	resmgr_format format;
	uint32_t width, height, layers;
	int32_t levels; /* the default is all */
	int32_t priority;
	uint32_t flags;    /* RESMGR_VIRTUAL_ */
	uint32_t reserved; /* zero */
	/* Set one of source and read. The source has all the texels, packed as for resmgr_new_texture. */
	const resmgr_source *source;
	/* Gives the tightly packed texels of a box in one level and layer. It and done are called as those of a source are. */
	bool (*read)(void *user, void *into, size_t size, const resmgr_region *region);
	void (*done)(void *user);
	void *user;
} resmgr_virtual_desc;

/* Makes a sampled 2D texture or array whose tiles are read when they are asked for. It reads only the coarsest levels now. */
resmgr_result resmgr_new_virtual_texture(resmgr_manager manager, const resmgr_virtual_desc *desc, resmgr_texture *texture);

/* Gives the two textures that resmgrVirtual samples, and whether texels is bound sparsely or is an atlas.
 * They never change. Render thread or, inside a frame, any thread. */
resmgr_result resmgr_use_virtual(resmgr_manager manager, resmgr_texture texture, resmgr_native_texture *texels, resmgr_native_texture *table, bool *sparse);

/* ---- Memory that is shared with another process or API ---- */

typedef struct resmgr_shared {
	size_t struct_size;
	uint32_t handle_type; /* RESMGR_HANDLE_ */
	uint32_t memory_type;
	uint64_t handle;       /* the file descriptor or HANDLE, which is always the program's to close */
	uint64_t size, offset; /* of the whole VkDeviceMemory, and of the object in it */
	uint64_t dedicated;    /* 1 if the memory was allocated for one object */
} resmgr_shared;

/* Gives a new handle on the memory of a resource or allocation that has an export_type. Render thread, for a resource. */
resmgr_result resmgr_export(resmgr_allocator owner, uint64_t resource_or_allocation, resmgr_shared *shared);

/* Makes a resource in another's memory, with the exporter's descriptor. It starts handed over. Render thread. */
resmgr_result resmgr_import_texture(resmgr_manager manager, const resmgr_texture_desc *desc, const resmgr_shared *from, resmgr_texture *texture);
resmgr_result resmgr_import_buffer(resmgr_manager manager, const resmgr_buffer_desc *desc, const resmgr_shared *from, resmgr_buffer *buffer);

/* Releases a shared resource to VK_QUEUE_FAMILY_EXTERNAL, or acquires it from there. Order the two sides with a semaphore. Render thread. */
resmgr_result resmgr_hand_over(resmgr_manager manager, resmgr_resource resource);
resmgr_result resmgr_take_over(resmgr_manager manager, resmgr_resource resource);

/* ---- Memory for Vulkan objects that the program makes and binds itself ----
 *
 * These calls never touch the queue. Give them a manager, to draw on its budgets, or else an allocator of its own.
 */

enum {
	RESMGR_ALLOCATOR_UNMAPPED = 1 << 0, /* map a block only while an allocation in it has a resmgr_map */
	RESMGR_ALLOCATOR_POISON = 1 << 1    /* fill new and freed host-visible memory with patterns, and guard its margins */
};

typedef struct resmgr_allocator_options {
	size_t struct_size;
	const char *profile;
	uint64_t flags;          /* RESMGR_ALLOCATOR_ */
	uint64_t block_size;     /* of every block */
	uint64_t max_block_size; /* in its place: blocks start at an eighth of this, and double */
	uint64_t margin;         /* the bytes that stay free after each allocation */
	resmgr_text_fn on_report;
	void *user;
} resmgr_allocator_options;

/* Starts an allocator, which resmgr_close ends. It joins the daemon if RESMGR_SOCKET is set. The struct is optional. Not on OpenGL. */
resmgr_result resmgr_new_allocator(resmgr_device device, const resmgr_allocator_options *options, resmgr_allocator *allocator);

/* How blocks are divided. The last three are for pools alone. */
enum {
	RESMGR_STRATEGY_TLSF = 0, /* any size, in constant time */
	RESMGR_STRATEGY_FIRST_FIT = 1,
	RESMGR_STRATEGY_BEST_FIT = 2,
	RESMGR_STRATEGY_NEXT_FIT = 3,
	RESMGR_STRATEGY_SLOTS = 4, /* of slot_size each */
	RESMGR_STRATEGY_LINEAR = 5 /* a stack, a double stack or a ring, by the order of frees */
};

enum {
	RESMGR_ALLOC_REQUIRES_DEDICATED = 1 << 0,
	RESMGR_ALLOC_PREFERS_DEDICATED = 1 << 1,
	RESMGR_ALLOC_LINEAR = 1 << 2,               /* for buffers and linear images only; giving a buffer implies it */
	RESMGR_ALLOC_UPPER = 1 << 3,                /* from the top of a linear pool */
	RESMGR_ALLOC_NO_NEW_BLOCK = 1 << 4,         /* fail sooner than ask the driver for memory */
	RESMGR_ALLOC_WITHIN_DRIVER_BUDGET = 1 << 5  /* fail sooner than pass that of VK_EXT_memory_budget */
};

typedef struct resmgr_alloc_desc {
	size_t struct_size;
	const char *name, *category;
	uint64_t size, align; /* these two and type_bits are the VkMemoryRequirements */
	uint32_t type_bits;
	uint32_t flags;               /* RESMGR_ALLOC_ */
	uint64_t buffer, image;       /* the VkBuffer or VkImage, in case the memory is dedicated; neither if objects will alias it */
	uint32_t access;              /* RESMGR_ACCESS_, which is enough to choose the type of most memory */
	uint32_t required, preferred; /* VkMemoryPropertyFlags */
	uint32_t strategy;            /* RESMGR_STRATEGY_ */
	float priority;               /* from 0 to 1, for a dedicated block; 0 is the driver's default */
	uint32_t export_type;
	resmgr_pool pool;
	const resmgr_shared *import_from;
	const void *allocate_next;
	uint64_t user_data; /* comes back in each resmgr_allocation_info */
} resmgr_alloc_desc;

typedef struct resmgr_allocation_info {
	size_t struct_size;
	resmgr_allocation allocation;
	uint64_t memory; /* the VkDeviceMemory to bind, at offset; never call vkMapMemory on it */
	uint64_t offset, size;
	void *mapped; /* the range's bytes, if it is host-visible */
	uint32_t memory_type, memory_flags;
	uint64_t dedicated; /* 1 if the block is its own */
	uint64_t user_data;
} resmgr_allocation_info;

resmgr_result resmgr_alloc(resmgr_allocator allocator, const resmgr_alloc_desc *desc, resmgr_allocation_info *info);

/* Gives memory back at once, so the GPU must be done with it. Destroy the object first. */
resmgr_result resmgr_free(resmgr_allocator allocator, resmgr_allocation allocation);

/* Gives the memory type that resmgr_alloc would try first. It reads type_bits, access, required and preferred. */
resmgr_result resmgr_find_memory_type(resmgr_allocator allocator, const resmgr_alloc_desc *desc, uint32_t *memory_type);

resmgr_result resmgr_rename_allocation(resmgr_allocator allocator, resmgr_allocation allocation, const char *name);

/* For RESMGR_ALLOCATOR_UNMAPPED. The bytes are good until each map has had its unmap. */
resmgr_result resmgr_map(resmgr_allocator allocator, resmgr_allocation allocation, void **bytes);
resmgr_result resmgr_unmap(resmgr_allocator allocator, resmgr_allocation allocation);

/* As resmgr_flush_mapped and resmgr_invalidate_mapped. A size of UINT64_MAX, which is VK_WHOLE_SIZE, reaches to the end. */
resmgr_result resmgr_flush_allocation(resmgr_allocator allocator, resmgr_allocation allocation, uint64_t offset, uint64_t size);
resmgr_result resmgr_invalidate_allocation(resmgr_allocator allocator, resmgr_allocation allocation, uint64_t offset, uint64_t size);

/* Gives RESMGR_ERROR_CORRUPTED, with the names, if margins have been written to. It needs a margin and RESMGR_ALLOCATOR_POISON. */
resmgr_result resmgr_check_margins(resmgr_allocator allocator);

/* Gives back every empty block. */
resmgr_result resmgr_trim(resmgr_allocator allocator);

/* Counts a frame of an allocator that is no manager: for traces, and to age empty blocks. A program need not call it. */
resmgr_result resmgr_count_frame(resmgr_allocator allocator);

typedef struct resmgr_totals {
	size_t struct_size;
	uint64_t blocks, block_bytes;
	uint64_t allocations, bytes; /* of resmgr_alloc; a manager's resources are not among them */
} resmgr_totals;

/* Sums one of Vulkan's heaps, or a pool. Both are cheap enough for every frame. */
resmgr_result resmgr_heap_totals(resmgr_allocator allocator, uint32_t heap, resmgr_totals *totals);
resmgr_result resmgr_pool_totals(resmgr_pool pool, resmgr_totals *totals);

/* A pool is blocks of one memory type, kept apart from all others. */
typedef struct resmgr_pool_desc {
	size_t struct_size;
	const char *name;
	uint32_t type_bits; /* the default is any */
	uint32_t access, required, preferred;
	uint32_t strategy;
	uint32_t min_blocks, max_blocks; /* the default is no limit */
	uint32_t keep_empty;             /* how many empty blocks are kept for reuse */
	uint64_t block_size;             /* by default they are sized as those outside pools are */
	uint64_t slot_size, min_align;
	float priority;
	uint32_t export_type;
	const void *allocate_next; /* must last until the pool is closed */
} resmgr_pool_desc;

resmgr_result resmgr_new_pool(resmgr_allocator allocator, const resmgr_pool_desc *desc, resmgr_pool *pool);

/* Gives a pool's blocks back. It fails while any of its memory is in use. */
resmgr_result resmgr_close_pool(resmgr_pool pool);

typedef struct resmgr_compaction_options {
	size_t struct_size;
	resmgr_pool pool;   /* the default is all that is in no pool */
	uint64_t max_bytes; /* these two limit each pass */
	uint32_t max_moves;
	uint32_t fast; /* 1 to move nothing twice, and pack less tightly */
} resmgr_compaction_options;

/* Starts to pack allocations into the fullest blocks, in passes. Other calls may go on meanwhile. The struct is optional. */
resmgr_result resmgr_new_compaction(resmgr_allocator allocator, const resmgr_compaction_options *options, resmgr_compaction *compaction);

/* Gives the next move of a pass. At the pass's end both allocations are 0, and the next call starts another; an empty pass means
 * that all is packed. For each move make a new object in to, copy, and finish the move once the GPU has. Or free to, to decline. */
resmgr_result resmgr_next_move(resmgr_compaction compaction, resmgr_allocation_info *from, resmgr_allocation_info *to);

/* Ends a move. from keeps its handle and lies where to did, as info says, and to is stale. */
resmgr_result resmgr_finish_move(resmgr_allocator allocator, resmgr_allocation from, resmgr_allocation to, resmgr_allocation_info *info);

/* Ends a compaction, and declines the moves that it has not given out. */
resmgr_result resmgr_close_compaction(resmgr_compaction compaction);

/* ---- Loading glTF scenes, texture files and pictures ---- */

/* The program's own files, such as those of a pack. Names are relative, with slashes. Both callbacks run on any
 * thread and on several at once, and may do so until the manager is closed. */
typedef struct resmgr_files {
	size_t struct_size;
	/* Returns whether the file exists. Its version is any number that changes with its content, for watch_ms. */
	bool (*find)(void *user, const char *name, uint64_t *size, int64_t *version);
	bool (*read)(void *user, const char *name, void *into, size_t size, uint64_t offset);
	void *user;
} resmgr_files;

typedef struct resmgr_draco_attribute {
	size_t struct_size;
	uint32_t id; /* its unique id in the compressed data */
	uint32_t component_type, components, normalized;
	void *into; /* one element for each vertex, tightly packed */
	size_t size;
} resmgr_draco_attribute;

/* The program's decoders, for what resmgr or the device cannot read. Each is optional, fills all that it
 * is given, and returns whether it could. They run as the callbacks of resmgr_files do. */
typedef struct resmgr_decoders {
	size_t struct_size;
	/* Replaces the built-in transcoder: it does every level of a KTX2 file of ETC1S or UASTC. */
	bool (*basis)(void *user, void *into, size_t size, resmgr_format to, const void *ktx2, size_t ktx2_size);
	/* Decompresses one 2D image whose format the device or the profile lacks. */
	bool (*blocks)(void *user, void *into, size_t size, resmgr_format to, const void *data, size_t data_size, resmgr_format from, uint32_t width, uint32_t height);
	/* Decodes one primitive. */
	bool (*draco)(void *user, uint32_t *indices, size_t index_count, const resmgr_draco_attribute *const *attributes, size_t attribute_count, const void *data, size_t data_size);
	/* Decodes one buffer view, and applies its filter. mode and filter are glTF's words, such as "ATTRIBUTES" and "NONE". */
	bool (*meshopt)(void *user, void *into, size_t size, const void *data, size_t data_size, size_t stride, const char *mode, const char *filter);
	void *user;
} resmgr_decoders;

enum {
	RESMGR_LOAD_LINEAR = 1 << 0,       /* a lone picture is data, not sRGB colour */
	RESMGR_LOAD_KEEP_FORMATS = 1 << 1, /* convert no uncompressed image, even if the device cannot sample it */
	RESMGR_LOAD_EVICTABLE = 1 << 2,    /* textures may lose levels, which stream back from their files */
	RESMGR_LOAD_FLUSH = 1 << 3,        /* resmgr_load is on the render thread, and flushes as it goes, so that uploads do not pile up */
	RESMGR_LOAD_DECOMPRESS = 1 << 4    /* decode a block format that the device lacks, to at least four times its size */
};

typedef struct resmgr_load_options {
	size_t struct_size;
	const char *category; /* the defaults are "textures" and "geometry" */
	const char *root;     /* the folder that a scene's URIs must stay in; the default is the scene's own */
	uint32_t flags;       /* RESMGR_LOAD_ */
	int32_t priority;
	uint32_t workers;  /* how many files are decoded at once; the default is the number of processors */
	uint32_t watch_ms; /* if set, how often a loader looks for changed files, which it swaps in behind their handles */
	const resmgr_files *files;
	const resmgr_decoders *decoders;
	/* Told of each load and reload of a loader that ends, on any thread. It must not wait for a load. The default prints errors. */
	void (*on_done)(void *user, const char *name, resmgr_result result, const char *message);
	void *user;
} resmgr_load_options;

/* Loads a file, and returns once its resources exist. The struct is optional. */
resmgr_result resmgr_load(resmgr_manager manager, const char *path, const resmgr_load_options *options, resmgr_asset *asset);

/* Makes a virtual texture whose tiles come straight from a KTX2 or DDS file of any size, without supercompression.
 * The flags are RESMGR_VIRTUAL_. The struct is optional. */
resmgr_result resmgr_load_virtual(resmgr_manager manager, const char *path, const resmgr_load_options *options, uint32_t flags, resmgr_texture *texture);

/* Starts a loader, which loads in the background from a folder or, if that is NULL, from options->files.
 * Loads of one file share its resources. The struct is optional. */
resmgr_result resmgr_new_loader(resmgr_manager manager, const char *folder, const resmgr_load_options *options, resmgr_loader *loader);

/* Cancels the loads that are not done. Every asset is still to be released. */
resmgr_result resmgr_close_loader(resmgr_loader loader);

typedef struct resmgr_request {
	size_t struct_size;
	const char *category; /* this and the next two outrank the loader's */
	uint32_t flags;       /* RESMGR_LOAD_LINEAR */
	int32_t priority;
	int32_t urgency;             /* higher ones start first */
	uint8_t placeholder[4];      /* the RGBA colour that a texture shows until it is ready; the default is grey */
	uint32_t placeholder_flags;  /* RESMGR_CUBE, RESMGR_ARRAY */
	uint32_t placeholder_volume; /* 1 for a 3D one */
} resmgr_request;

/* Starts loading a scene or image, and returns at once. The struct is optional. */
resmgr_result resmgr_start_load(resmgr_loader loader, const char *name, const resmgr_request *request, resmgr_asset *asset);

/* The same for one image. The texture, which belongs to the asset, can be used at once, and is listed as changed when it is ready. */
resmgr_result resmgr_start_texture(resmgr_loader loader, const char *name, const resmgr_request *request, resmgr_asset *asset, resmgr_texture *texture);

/* Tells whether a load has ended. Until then it may need the render thread to begin frames or to flush. */
resmgr_result resmgr_poll_asset(resmgr_asset asset, bool *ended);

/* Returns how a load ended. If it has yet to, this flushes uploads as they come, and is for the render thread.
 * The calls that describe an asset give RESMGR_ERROR_PENDING until this has succeeded. */
resmgr_result resmgr_wait_asset(resmgr_asset asset);

/* Cancels the load, or releases the asset's handles: retain one to keep it. It is needed after a failed load too. */
resmgr_result resmgr_release_asset(resmgr_asset asset);

/* The text and lists in the following structs are good until the asset is released. Numbers for modes, component types,
 * filters and wraps are glTF's, which are OpenGL's. Matrices are column-major. docs/loader.md tells how to draw a scene. */

typedef struct resmgr_asset_info {
	size_t struct_size;
	const resmgr_texture *textures;
	size_t texture_count;
	const resmgr_buffer *buffers;
	size_t buffer_count;
	size_t draw_count, material_count;
	float min[3], max[3]; /* hold every draw, in world space */
	const char *warnings; /* what was left out or replaced, one thing on each line */
} resmgr_asset_info;

resmgr_result resmgr_get_asset(resmgr_asset asset, resmgr_asset_info *info);

/* One primitive at one node. */
typedef struct resmgr_draw {
	size_t struct_size;
	const char *name;
	float world[16];      /* if its determinant is negative, front faces are clockwise */
	float min[3], max[3]; /* in world space */
	uint32_t mode, material;
	uint32_t vertex_count, index_count;
	uint32_t target_count, joint_count; /* of morph targets, and of the skin's joints */
	const uint32_t *joints;             /* the file's nodes */
	const float *inverse_binds;         /* 16 for each joint */
} resmgr_draw;

resmgr_result resmgr_get_draw(resmgr_asset asset, size_t index, resmgr_draw *draw);

typedef struct resmgr_stream {
	size_t struct_size;
	resmgr_buffer buffer;
	uint64_t offset; /* add the native buffer's own */
	uint32_t stride, component_type, components, normalized;
} resmgr_stream;

/* Tells where a draw's attribute lies, by its name in glTF, such as "POSITION" or "TEXCOORD_0"; or its "indices".
 * Give RESMGR_NO_TARGET, or the number of a morph target. What the draw lacks gives RESMGR_ERROR_NOT_FOUND. */
enum { RESMGR_NO_TARGET = -1 };
resmgr_result resmgr_get_stream(resmgr_asset asset, size_t draw, int32_t target, const char *name, resmgr_stream *stream);

enum { RESMGR_ALPHA_OPAQUE = 0, RESMGR_ALPHA_MASK = 1, RESMGR_ALPHA_BLEND = 2 };

typedef struct resmgr_material {
	size_t struct_size;
	const char *name;
	float base_color[4], emissive[3]; /* linear */
	float metallic, roughness, alpha_cutoff;
	uint32_t alpha_mode; /* RESMGR_ALPHA_ */
	uint16_t double_sided, unlit;
} resmgr_material;

resmgr_result resmgr_get_material(resmgr_asset asset, size_t index, resmgr_material *material);

typedef struct resmgr_slot {
	size_t struct_size;
	resmgr_texture texture;
	uint32_t uv_set;    /* the n of TEXCOORD_n */
	float transform[6]; /* a mat3x2 to multiply by vec3(uv, 1) */
	float scale;        /* a normal map's scale or an occlusion map's strength */
	uint32_t mag_filter, min_filter, wrap_s, wrap_t;
} resmgr_slot;

/* Gives a material's use of a texture, by its name in glTF, such as "baseColorTexture" or "KHR_materials_sheen.sheenColorTexture". */
resmgr_result resmgr_get_slot(resmgr_asset asset, size_t material, const char *name, resmgr_slot *slot);

/* ---- Formats. No suffix means unsigned normalised; F is float, and UI and I are integers. ---- */

enum {
	RESMGR_FORMAT_R8 = 9, RESMGR_FORMAT_R8_SNORM = 10, RESMGR_FORMAT_R8UI = 13, RESMGR_FORMAT_R8I = 14, RESMGR_FORMAT_R8_SRGB = 15,
	RESMGR_FORMAT_R16 = 70, RESMGR_FORMAT_R16_SNORM = 71, RESMGR_FORMAT_R16UI = 74, RESMGR_FORMAT_R16I = 75, RESMGR_FORMAT_R16F = 76,
	RESMGR_FORMAT_R32UI = 98, RESMGR_FORMAT_R32I = 99, RESMGR_FORMAT_R32F = 100, RESMGR_FORMAT_R64UI = 110, RESMGR_FORMAT_R64I = 111,
	RESMGR_FORMAT_RG8 = 16, RESMGR_FORMAT_RG8_SNORM = 17, RESMGR_FORMAT_RG8UI = 20, RESMGR_FORMAT_RG8I = 21,
	RESMGR_FORMAT_RG8_SRGB = 22, RESMGR_FORMAT_RG16 = 77, RESMGR_FORMAT_RG16_SNORM = 78, RESMGR_FORMAT_RG16UI = 81,
	RESMGR_FORMAT_RG16I = 82, RESMGR_FORMAT_RG16F = 83, RESMGR_FORMAT_RG32UI = 101, RESMGR_FORMAT_RG32I = 102,
	RESMGR_FORMAT_RG32F = 103, RESMGR_FORMAT_RGB8 = 23, RESMGR_FORMAT_RGB8_SNORM = 24, RESMGR_FORMAT_RGB8UI = 27,
	RESMGR_FORMAT_RGB8I = 28, RESMGR_FORMAT_RGB8_SRGB = 29, RESMGR_FORMAT_RGB16 = 84, RESMGR_FORMAT_RGB16_SNORM = 85,
	RESMGR_FORMAT_RGB16UI = 88, RESMGR_FORMAT_RGB16I = 89, RESMGR_FORMAT_RGB16F = 90, RESMGR_FORMAT_RGB32UI = 104,
	RESMGR_FORMAT_RGB32I = 105, RESMGR_FORMAT_RGB32F = 106, RESMGR_FORMAT_RGBA8 = 37, RESMGR_FORMAT_RGBA8_SNORM = 38,
	RESMGR_FORMAT_RGBA8UI = 41, RESMGR_FORMAT_RGBA8I = 42, RESMGR_FORMAT_RGBA8_SRGB = 43, RESMGR_FORMAT_RGBA16 = 91,
	RESMGR_FORMAT_RGBA16_SNORM = 92, RESMGR_FORMAT_RGBA16UI = 95, RESMGR_FORMAT_RGBA16I = 96, RESMGR_FORMAT_RGBA16F = 97,
	RESMGR_FORMAT_RGBA32UI = 107, RESMGR_FORMAT_RGBA32I = 108, RESMGR_FORMAT_RGBA32F = 109, RESMGR_FORMAT_BGR8 = 30,
	RESMGR_FORMAT_BGR8_SRGB = 36, RESMGR_FORMAT_BGRA8 = 44, RESMGR_FORMAT_BGRA8_SRGB = 50,
	RESMGR_FORMAT_RGBA4 = 2, RESMGR_FORMAT_BGRA4 = 3, RESMGR_FORMAT_RGB565 = 4, RESMGR_FORMAT_BGR565 = 5, RESMGR_FORMAT_RGB5A1 = 6,
	RESMGR_FORMAT_BGR5A1 = 7, RESMGR_FORMAT_A1RGB5 = 8, RESMGR_FORMAT_BGR10A2 = 58, RESMGR_FORMAT_RGB10A2 = 64,
	RESMGR_FORMAT_RGB10A2UI = 68, RESMGR_FORMAT_RG11B10F = 122, RESMGR_FORMAT_RGB9E5 = 123,
	RESMGR_FORMAT_D16 = 124, RESMGR_FORMAT_D24 = 125, RESMGR_FORMAT_D32F = 126, RESMGR_FORMAT_S8 = 127, RESMGR_FORMAT_D24S8 = 129,
	RESMGR_FORMAT_D32FS8 = 130,
	RESMGR_FORMAT_NV12 = 1000156003, RESMGR_FORMAT_P010 = 1000156013,
	RESMGR_FORMAT_BC1_RGB = 131, RESMGR_FORMAT_BC1_RGB_SRGB = 132, RESMGR_FORMAT_BC1 = 133, RESMGR_FORMAT_BC1_SRGB = 134,
	RESMGR_FORMAT_BC2 = 135, RESMGR_FORMAT_BC2_SRGB = 136, RESMGR_FORMAT_BC3 = 137, RESMGR_FORMAT_BC3_SRGB = 138,
	RESMGR_FORMAT_BC4 = 139, RESMGR_FORMAT_BC4_SNORM = 140, RESMGR_FORMAT_BC5 = 141, RESMGR_FORMAT_BC5_SNORM = 142,
	RESMGR_FORMAT_BC6H = 143, RESMGR_FORMAT_BC6H_SIGNED = 144, RESMGR_FORMAT_BC7 = 145, RESMGR_FORMAT_BC7_SRGB = 146,
	RESMGR_FORMAT_ETC2_RGB8 = 147, RESMGR_FORMAT_ETC2_RGB8_SRGB = 148, RESMGR_FORMAT_ETC2_RGB8A1 = 149,
	RESMGR_FORMAT_ETC2_RGB8A1_SRGB = 150, RESMGR_FORMAT_ETC2_RGBA8 = 151, RESMGR_FORMAT_ETC2_RGBA8_SRGB = 152,
	RESMGR_FORMAT_EAC_R11 = 153, RESMGR_FORMAT_EAC_R11_SNORM = 154, RESMGR_FORMAT_EAC_RG11 = 155, RESMGR_FORMAT_EAC_RG11_SNORM = 156,
	RESMGR_FORMAT_ASTC_4X4 = 157, RESMGR_FORMAT_ASTC_4X4_SRGB = 158, RESMGR_FORMAT_ASTC_5X4 = 159, RESMGR_FORMAT_ASTC_5X4_SRGB = 160,
	RESMGR_FORMAT_ASTC_5X5 = 161, RESMGR_FORMAT_ASTC_5X5_SRGB = 162, RESMGR_FORMAT_ASTC_6X5 = 163, RESMGR_FORMAT_ASTC_6X5_SRGB = 164,
	RESMGR_FORMAT_ASTC_6X6 = 165, RESMGR_FORMAT_ASTC_6X6_SRGB = 166, RESMGR_FORMAT_ASTC_8X5 = 167, RESMGR_FORMAT_ASTC_8X5_SRGB = 168,
	RESMGR_FORMAT_ASTC_8X6 = 169, RESMGR_FORMAT_ASTC_8X6_SRGB = 170, RESMGR_FORMAT_ASTC_8X8 = 171, RESMGR_FORMAT_ASTC_8X8_SRGB = 172,
	RESMGR_FORMAT_ASTC_10X5 = 173, RESMGR_FORMAT_ASTC_10X5_SRGB = 174, RESMGR_FORMAT_ASTC_10X6 = 175,
	RESMGR_FORMAT_ASTC_10X6_SRGB = 176, RESMGR_FORMAT_ASTC_10X8 = 177, RESMGR_FORMAT_ASTC_10X8_SRGB = 178,
	RESMGR_FORMAT_ASTC_10X10 = 179, RESMGR_FORMAT_ASTC_10X10_SRGB = 180, RESMGR_FORMAT_ASTC_12X10 = 181,
	RESMGR_FORMAT_ASTC_12X10_SRGB = 182, RESMGR_FORMAT_ASTC_12X12 = 183, RESMGR_FORMAT_ASTC_12X12_SRGB = 184
};

#ifdef __cplusplus
}
#endif

#endif
