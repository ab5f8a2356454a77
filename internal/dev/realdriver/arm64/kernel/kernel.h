// What the stand-in for libdrm shares with the stand-ins for each kernel driver.
#include <stdint.h>

// Every buffer is mapped at this offset in the device's node.
#define BUFFER_OFFSET (1ll << 40)

struct chip;

// A kernel answers the commands of one DRM driver. Every command succeeds, and one that it does not know does nothing.
struct kernel {
	const char *name;
	int major, minor;
	const char *compatible; // in the device tree; NULL for a card on PCI
	void (*answer)(const struct chip *chip, unsigned command, void *arg);
};

struct chip {
	const char *name;
	const struct kernel *kernel;
	uint32_t id;               // as the kernel driver numbers chips
	uint64_t memory;           // a card's VRAM, or an Adreno's tile memory
	uint16_t pci_device;       // NVIDIA only
	const int32_t classes[5];  // NVIDIA only: of the 2D, inline copy, copy, 3D and compute engines
};

extern const struct kernel v3d, msm, nouveau, panfrost;

// awaited_fence is the newest fence of v3d that was made unsignalled, or 0 once a job has been submitted.
extern _Atomic uint32_t awaited_fence;

// new_handle names a buffer or a sync object.
uint32_t new_handle(void);
// new_address gives a buffer an address on the GPU. None is given twice until 4 GiB have gone by.
uint32_t new_address(uint64_t size);
