extern "C" void probe(const char *label);

#define INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))

#include "vulkan_fake.hpp"

struct VmaAllocator_T {
	NOINLINE void Allocate(const char *label) { probe(label); }
};

extern "C" INLINE void vmaCreateBuffer(const char *label) { VmaAllocator_T().Allocate(label); }

namespace gfx {
template <typename T> struct Pool {
	template <typename U> void grow(T, U);
};

template <typename T> template <typename U> NOINLINE void Pool<T>::grow(T, U) {
	vmaCreateBuffer("vma"); // @gfx::Pool::grow
}

namespace {
struct Texture {
	INLINE Texture(int) {
		vk::Device().createImage("binding"); // @gfx::(anonymous namespace)::Texture::Texture
	}
};
}

template <typename T> static INLINE void load(T size) {
	Texture texture(size); // @gfx::load
}
}

namespace vk {
NOINLINE void ownCode() {
	probe("own"); // @vk::ownCode
}
}

int main() {
	gfx::Pool<int>().grow(1, 2.0); // @main:vma
	gfx::load(1); // @main:binding
	vk::ownCode(); // @main:own
}
