package gl

// The calls here are those that go-gl cannot make. It types the offset into a
// pixel buffer as a pointer, and Go's runtime stops the program if it finds a
// pointer below 4096 on a stack that it is growing. And its core profile lacks
// glPixelTransferf.

/*
#include <stdint.h>

#ifdef _WIN32
#define CALL __stdcall
#else
#define CALL
#endif

typedef unsigned uint_;
typedef struct { int level, x, y, z, width, height, depth; } box;

static void put2D(void *f, uint_ target, box b, uint_ format, uint_ type_or_size, uintptr_t at) {
	((void(CALL *)(uint_, int, int, int, int, int, uint_, uint_, void *))f)(
		target, b.level, b.x, b.y, b.width, b.height, format, type_or_size, (void *)at);
}
static void put3D(void *f, uint_ target, box b, uint_ format, uint_ type_or_size, uintptr_t at) {
	((void(CALL *)(uint_, int, int, int, int, int, int, int, uint_, uint_, void *))f)(
		target, b.level, b.x, b.y, b.z, b.width, b.height, b.depth, format, type_or_size, (void *)at);
}
static void getLevel(void *f, uint_ target, int level, uint_ format, uint_ type, uintptr_t at) {
	((void(CALL *)(uint_, int, uint_, uint_, void *))f)(target, level, format, type, (void *)at);
}
static void getCompressedLevel(void *f, uint_ target, int level, uintptr_t at) {
	((void(CALL *)(uint_, int, void *))f)(target, level, (void *)at);
}
static void getBox(void *f, uint_ name, box b, uint_ format, uint_ type, int size, uintptr_t at) {
	((void(CALL *)(uint_, int, int, int, int, int, int, int, uint_, uint_, int, void *))f)(
		name, b.level, b.x, b.y, b.z, b.width, b.height, b.depth, format, type, size, (void *)at);
}
static void getCompressedBox(void *f, uint_ name, box b, int size, uintptr_t at) {
	((void(CALL *)(uint_, int, int, int, int, int, int, int, int, void *))f)(
		name, b.level, b.x, b.y, b.z, b.width, b.height, b.depth, size, (void *)at);
}
static void pixelTransfer(void *f, uint_ name, float value) {
	((void(CALL *)(uint_, float))f)(name, value);
}
*/
import "C"

import (
	"unsafe"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/formats"
)

// Each pair holds an entry point and its twin for compressed formats.
var raw struct {
	put2D, put3D, getLevel, getBox [2]unsafe.Pointer
	pixelTransfer                  unsafe.Pointer
}

func loadRaw(lookup func(string) unsafe.Pointer) {
	pair := func(verb, noun string) [2]unsafe.Pointer {
		return [2]unsafe.Pointer{lookup(verb + noun), lookup(verb + "Compressed" + noun)}
	}
	raw.put2D, raw.put3D = pair("gl", "TexSubImage2D"), pair("gl", "TexSubImage3D")
	raw.getLevel, raw.getBox = pair("glGet", "TexImage"), pair("glGet", "TextureSubImage")
	raw.pixelTransfer = lookup("glPixelTransferf")
}

func boxOf(g driver.Region) C.box {
	return C.box{
		level: C.int(g.Level), x: C.int(g.X), y: C.int(g.Y), z: C.int(g.Z + g.Layer),
		width: C.int(g.Width), height: C.int(g.Height), depth: C.int(g.Depth * g.Layers),
	}
}

// In these, at is an offset into the bound pixel buffer or, with none bound, an address outside Go's heap.

func texSubImage(target uint32, g driver.Region, f *formats.GL, size uint64, at uintptr) {
	twin, layout, typeOrSize := 0, C.uint(f.Layout), C.uint(f.Type)
	if f.Format.Compressed() {
		twin, layout, typeOrSize = 1, C.uint(f.Internal), C.uint(size)
	}
	if layered(target) {
		C.put3D(raw.put3D[twin], C.uint(target), boxOf(g), layout, typeOrSize, C.uintptr_t(at))
	} else {
		C.put2D(raw.put2D[twin], C.uint(target), boxOf(g), layout, typeOrSize, C.uintptr_t(at))
	}
}

func getTexImage(target, level uint32, f *formats.GL, at uintptr) {
	if f.Format.Compressed() {
		C.getCompressedLevel(raw.getLevel[1], C.uint(target), C.int(level), C.uintptr_t(at))
	} else {
		C.getLevel(raw.getLevel[0], C.uint(target), C.int(level), C.uint(f.Layout), C.uint(f.Type), C.uintptr_t(at))
	}
}

func getTextureSubImage(name uint32, g driver.Region, f *formats.GL, size uint64, at uintptr) {
	if f.Format.Compressed() {
		C.getCompressedBox(raw.getBox[1], C.uint(name), boxOf(g), C.int(size), C.uintptr_t(at))
	} else {
		C.getBox(raw.getBox[0], C.uint(name), boxOf(g), C.uint(f.Layout), C.uint(f.Type), C.int(size), C.uintptr_t(at))
	}
}

func pixelTransfer(name uint32, value float32) {
	C.pixelTransfer(raw.pixelTransfer, C.uint(name), C.float(value))
}
