//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package main

/*
#include <vulkan/vulkan.h>

static VkResult create_framebuffer(VkDevice device, VkRenderPass pass, VkExtent2D size, uint32_t count, const VkImageView *views, VkFramebuffer *out) {
	VkFramebufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, .renderPass = pass, .width = size.width, .height = size.height, .layers = 1,
		.attachmentCount = count, .pAttachments = views,
	};
	return vkCreateFramebuffer(device, &info, NULL, out);
}
*/
import "C"

import (
	"errors"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/pixel"
)

// The targets. The first three are the G-buffer.
const (
	albedo = iota
	normal
	depth
	radiance
	glowAcross
	glow
	toned
	picture
	targetCount
)

const (
	// The G-buffer never leaves its render pass, so a tiled GPU need not give it memory.
	transient = resmgr.RenderTarget | resmgr.InputAttachment | resmgr.Transient
	sampled   = resmgr.RenderTarget | resmgr.Sampled
)

var targetKinds = [targetCount]struct {
	name    string
	format  pixel.Format
	usage   resmgr.Usage
	divisor int // of the window's sides
}{
	albedo:     {"albedo", pixel.RGBA8SRGB, transient, 1},
	normal:     {"normal", pixel.RGB10A2, transient, 1},
	depth:      {"depth", pixel.D32F, transient, 1},
	radiance:   {"radiance", pixel.RGBA16F, sampled, 1},
	glowAcross: {"glow across", pixel.RGBA16F, sampled, 4},
	glow:       {"glow", pixel.RGBA16F, sampled, 4},
	toned:      {"toned", viewer.ColorFormat, sampled, 1},
	picture:    {"picture", viewer.ColorFormat, resmgr.RenderTarget, 1},
}

// graph is the render passes of a frame, in order. The first draws the scene, and the others are filters.
var graph = [...]struct{ reads, writes []int }{
	{nil, []int{albedo, normal, depth, radiance}},
	{[]int{radiance}, []int{glowAcross}},
	{[]int{glowAcross}, []int{glow}},
	{[]int{radiance, glow}, []int{toned}},
	{[]int{toned}, []int{picture}},
}

// lifetime returns the pass that writes a target, and the last that needs it.
func lifetime(target int) (first, last int) {
	for i, pass := range graph {
		if slices.Contains(pass.writes, target) {
			first, last = i, i
		} else if slices.Contains(pass.reads, target) {
			last = i
		}
	}
	return first, last
}

// targets is all that depends on the window's size. Frames in flight share it.
type targets struct {
	m             *resmgr.Manager
	width, height int // zero unless all exist
	textures      [targetCount]resmgr.Texture
	natives       [targetCount]resmgr.NativeTexture
	sizes         [targetCount]C.VkExtent2D
	framebuffers  [len(graph)]C.VkFramebuffer
}

// create makes the textures that are missing, so it can be repeated after a failure.
func (t *targets) create(m *resmgr.Manager, width, height int) (err error) {
	t.m = m
	var aliased []resmgr.AliasedTexture
	for i, kind := range targetKinds {
		desc := resmgr.TextureDesc{
			Name: "targets/" + kind.name, Category: viewer.TargetCategory, Format: kind.format, Usage: kind.usage,
			Width: max(width/kind.divisor, 1), Height: max(height/kind.divisor, 1),
		}
		t.sizes[i] = C.VkExtent2D{width: C.uint32_t(desc.Width), height: C.uint32_t(desc.Height)}
		if kind.usage != transient {
			first, last := lifetime(i)
			aliased = append(aliased, resmgr.AliasedTexture{TextureDesc: desc, FirstPass: first, LastPass: last})
		} else if t.textures[i] == (resmgr.Texture{}) {
			if t.textures[i], err = m.NewTexture(desc, nil); err != nil {
				return err
			}
		}
	}
	// Those that are never needed together share memory: the picture lies where the radiance was.
	made, _, err := m.NewAliased(aliased, nil)
	if err != nil {
		return err
	}
	copy(t.textures[radiance:], made)
	t.width, t.height = width, height
	return nil
}

// bind puts the native textures in framebuffers and descriptors, once: they are neither Movable nor Evictable.
func (t *targets) bind(g *gpu, p *passes) (err error) {
	if t.framebuffers[0] != 0 {
		return nil
	}
	for i, texture := range t.textures {
		if t.natives[i], err = t.m.UseTexture(texture); err != nil {
			return err
		}
	}
	for i, native := range t.natives[:radiance] {
		g.writeImage(p.inputs[0], i, 0, inputAttachment, native)
	}
	for i, pass := range graph {
		if reads := pass.reads; reads != nil {
			g.writeImage(p.inputs[i], 0, 0, sampledImage, t.natives[reads[0]])
			g.writeImage(p.inputs[i], 0, 1, sampledImage, t.natives[reads[len(reads)-1]])
		}
		var views []C.VkImageView
		for _, target := range pass.writes {
			views = append(views, C.VkImageView(t.natives[target].View))
		}
		var made C.VkFramebuffer
		if err := check("creating a framebuffer",
			C.create_framebuffer(g.device, p.renderPasses[i], t.sizes[pass.writes[0]], C.uint32_t(len(views)), &views[0], &made)); err != nil {
			return err
		}
		t.framebuffers[i] = made
	}
	return nil
}

// release needs an idle queue, for the framebuffers' sake.
func (t *targets) release(g *gpu) (err error) {
	for _, framebuffer := range t.framebuffers {
		C.vkDestroyFramebuffer(g.device, framebuffer, nil)
	}
	for _, texture := range t.textures {
		if texture != (resmgr.Texture{}) {
			err = errors.Join(err, t.m.Release(texture))
		}
	}
	*t = targets{}
	return err
}
