//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package main

/*
// Integer handles pass to and from resmgr with no conversion through unsafe.
#cgo CFLAGS: -DVK_USE_64_BIT_PTR_DEFINES=0
#cgo !windows LDFLAGS: -lvulkan
#cgo windows LDFLAGS: -lvulkan-1
#include "pipeline.h"
*/
import "C"

import (
	"errors"
	"io/fs"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/examples/internal/vkrender"
	"github.com/resmgr/resmgr/shaders"
)

type vulkanRenderer struct {
	vkrender.Base
	m       *resmgr.Manager
	family  C.uint32_t
	program *C.program
	turns   *[viewer.FramesInFlight]C.turn
	aimed   [viewer.FramesInFlight][2]uint64 // the Serials of each framebuffer's targets
}

func check(doing string, r C.VkResult) error { return vkrender.Check(doing, int32(r)) }

func (r *vulkanRenderer) Open(window *glfw.Window, onMessage func(string)) (*device.Device, error) {
	dev, err := r.Base.Open(window, onMessage)
	if err != nil {
		return nil, err
	}
	handles, err := vulkan.HandlesOf(dev)
	if err != nil {
		return nil, errors.Join(err, dev.Close())
	}
	r.program, r.turns = &C.program{device: C.as_device(C.uintptr_t(handles.Device))}, new([viewer.FramesInFlight]C.turn)
	r.family = C.uint32_t(handles.QueueFamily)
	return dev, nil
}

func (r *vulkanRenderer) Start(m *resmgr.Manager) error {
	r.m = m
	p := r.program
	err := errors.Join(
		r.Base.Start(m), r.load("flight.vert.spv", &p.vertex), r.load("flight.frag.spv", &p.fragment),
		check("creating a render pass", C.create_render_pass(p, C.VkFormat(viewer.ColorFormat), C.VkFormat(viewer.DepthFormat))),
		check("creating samplers", C.create_samplers(p)),
	)
	for i := range r.turns {
		err = errors.Join(err, check("creating pools", C.create_turn(p.device, r.family, mostPatches, &r.turns[i])))
	}
	if err != nil {
		return err
	}
	return check("creating a pipeline", C.create_pipeline(p))
}

func (r *vulkanRenderer) load(name string, out *C.VkShaderModule) error {
	spirv, err := fs.ReadFile(shaders.Files(), name)
	if err != nil {
		return err
	}
	return check("loading a shader", C.create_shader(r.program.device, unsafe.Pointer(&spirv[0]), C.size_t(len(spirv)), out))
}

func (r *vulkanRenderer) draw(p *pass) error {
	// BeginFrame has waited for the frame that last had this turn.
	number, _ := r.m.Frame()
	turn, aimed := &r.turns[number%viewer.FramesInFlight], &r.aimed[number%viewer.FramesInFlight]
	size := C.VkExtent2D{width: C.uint32_t(p.width), height: C.uint32_t(p.height)}
	if targets := [2]uint64{p.color.Serial, p.depth.Serial}; targets != *aimed {
		if err := check("creating a framebuffer", C.aim(r.program, turn, C.VkImageView(p.color.View), C.VkImageView(p.depth.View), size)); err != nil {
			return err
		}
		*aimed = targets
	}
	if err := check("beginning a frame", C.begin(r.program, turn, size)); err != nil {
		return err
	}
	var b C.bindings
	b.images[bindHeights], b.buffers[bindFeedback] = r.image(p.heights, C.NEAREST), buffer(p.feedback)
	for _, d := range p.draws {
		sampler := C.CLAMPED
		if d.repeat {
			sampler = C.REPEATING
		}
		b.buffers[bindPatch], b.images[bindTexels], b.images[bindTable] = buffer(d.uniforms), r.image(d.Texels, sampler), r.image(d.Table, C.NEAREST)
		if err := check("allocating descriptors", C.draw_patch(r.program, turn, &b, C.uint32_t(d.vertices))); err != nil {
			return err
		}
	}
	C.vkCmdEndRenderPass(turn.commands)
	return r.Submit(unsafe.Pointer(turn.commands), p.color, p.width, p.height)
}

func (r *vulkanRenderer) image(t resmgr.NativeTexture, sampler int) C.VkDescriptorImageInfo {
	return C.VkDescriptorImageInfo{sampler: r.program.samplers[sampler], imageView: C.VkImageView(t.View), imageLayout: C.VkImageLayout(t.Layout)}
}

func buffer(b resmgr.NativeBuffer) C.VkDescriptorBufferInfo {
	return C.VkDescriptorBufferInfo{buffer: C.VkBuffer(b.Buffer), offset: C.VkDeviceSize(b.Offset), _range: C.VkDeviceSize(b.Size)}
}

func (r *vulkanRenderer) Stop() error {
	err := r.Base.Stop() // it waits for the GPU
	p, d := r.program, r.program.device
	for _, turn := range r.turns {
		C.vkDestroyCommandPool(d, turn.pool, nil)
		C.vkDestroyDescriptorPool(d, turn.descriptors, nil)
		C.vkDestroyFramebuffer(d, turn.framebuffer, nil)
	}
	for _, sampler := range p.samplers {
		C.vkDestroySampler(d, sampler, nil)
	}
	C.vkDestroyPipeline(d, p.pipeline, nil)
	C.vkDestroyShaderModule(d, p.vertex, nil)
	C.vkDestroyShaderModule(d, p.fragment, nil)
	C.vkDestroyPipelineLayout(d, p.layout, nil)
	C.vkDestroyDescriptorSetLayout(d, p.set, nil)
	C.vkDestroyRenderPass(d, p.pass, nil)
	return err
}
