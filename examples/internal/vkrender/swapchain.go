//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <vulkan/vulkan.h>

static VkResult present(VkQueue queue, VkSwapchainKHR chain, uint32_t index, VkSemaphore drawn) {
	VkPresentInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .waitSemaphoreCount = 1, .pWaitSemaphores = &drawn,
		.swapchainCount = 1, .pSwapchains = &chain, .pImageIndices = &index,
	};
	return vkQueuePresentKHR(queue, &info);
}

static VkImageMemoryBarrier transition(VkImage image, VkImageLayout from, VkAccessFlags before, VkImageLayout to, VkAccessFlags after) {
	return (VkImageMemoryBarrier){
		.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .srcAccessMask = before, .dstAccessMask = after, .oldLayout = from, .newLayout = to,
		.srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED, .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.image = image, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
	};
}

// The picture is resmgr's, so it goes back to the layout that it came in.
static void blit_to_window(VkCommandBuffer commands, VkImage picture, VkImageLayout layout, VkExtent2D from, VkImage window, VkExtent2D to) {
	const VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
	VkImageMemoryBarrier before[] = {
		transition(picture, layout, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_ACCESS_TRANSFER_READ_BIT),
		transition(window, VK_IMAGE_LAYOUT_UNDEFINED, 0, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_ACCESS_TRANSFER_WRITE_BIT),
	};
	vkCmdPipelineBarrier(commands, drawing | transfer, transfer, 0, 0, NULL, 0, NULL, 2, before);
	VkImageSubresourceLayers color = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
	VkImageBlit all = {color, {{0}, {from.width, from.height, 1}}, color, {{0}, {to.width, to.height, 1}}};
	vkCmdBlitImage(commands, picture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, window, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &all, VK_FILTER_NEAREST);
	VkImageMemoryBarrier after[] = {
		transition(picture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, 0, layout, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT),
		transition(window, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_ACCESS_TRANSFER_WRITE_BIT, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, 0),
	};
	vkCmdPipelineBarrier(commands, transfer, drawing, 0, 0, NULL, 0, NULL, 2, after);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"math"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
	"github.com/resmgr/resmgr/pixel"
)

// swapchain is the window's images. The driver allocates them, so resmgr only tracks them.
type swapchain struct {
	gpu *gpu
	m   *resmgr.Manager

	handle  C.VkSwapchainKHR // zero while the window has no area
	extent  C.VkExtent2D
	stale   bool
	images  []windowImage
	current C.uint32_t // of images: the last one acquired
}

type windowImage struct {
	image C.VkImage
	// drawn belongs to the image, since only acquiring that again shows that presenting has done with it.
	drawn   C.VkSemaphore
	tracked resmgr.Tracked
}

// remake follows the window. Its size is the given one where the surface does not dictate it.
func (s *swapchain) remake(size C.VkExtent2D) error {
	g := s.gpu
	if err := errors.Join(g.WaitIdle(), s.destroy()); err != nil {
		return err
	}
	var can C.VkSurfaceCapabilitiesKHR
	if err := check("asking about the window", C.vkGetPhysicalDeviceSurfaceCapabilitiesKHR(g.physical, g.instance.surface, &can)); err != nil {
		return err
	}
	if can.supportedUsageFlags&C.VK_IMAGE_USAGE_TRANSFER_DST_BIT == 0 {
		return errors.New("the window's images cannot be copied to")
	}
	if s.extent = can.currentExtent; s.extent.width == math.MaxUint32 {
		s.extent.width = min(max(size.width, can.minImageExtent.width), can.maxImageExtent.width)
		s.extent.height = min(max(size.height, can.minImageExtent.height), can.maxImageExtent.height)
	}
	if s.extent.width == 0 || s.extent.height == 0 {
		return nil
	}
	format, err := s.format()
	if err != nil {
		return err
	}
	info := C.VkSwapchainCreateInfoKHR{
		sType: C.VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR, surface: g.instance.surface, minImageCount: can.minImageCount,
		imageFormat: format.format, imageColorSpace: format.colorSpace, imageExtent: s.extent, imageArrayLayers: 1,
		imageUsage: C.VK_IMAGE_USAGE_TRANSFER_DST_BIT, preTransform: can.currentTransform,
		// The lowest mode offered, which is opaque if that is.
		compositeAlpha: C.VkCompositeAlphaFlagBitsKHR(can.supportedCompositeAlpha & -can.supportedCompositeAlpha),
		presentMode:    C.VK_PRESENT_MODE_FIFO_KHR, clipped: C.VK_TRUE,
	}
	if err := check("creating a swapchain", C.vkCreateSwapchainKHR(g.device, &info, nil, &s.handle)); err != nil {
		return err
	}
	return s.track(pixel.Format(format.format))
}

// format finds one with the picture's curve, so that the blit leaves colours as they are.
func (s *swapchain) format() (C.VkSurfaceFormatKHR, error) {
	offered, err := list("listing the window's formats", func(n *C.uint32_t, out *C.VkSurfaceFormatKHR) C.VkResult {
		return C.vkGetPhysicalDeviceSurfaceFormatsKHR(s.gpu.physical, s.gpu.instance.surface, n, out)
	})
	if err != nil {
		return C.VkSurfaceFormatKHR{}, err
	}
	for _, o := range offered {
		if f := pixel.Format(o.format); f.Valid() && f.SRGB() == viewer.ColorFormat.SRGB() && o.colorSpace == C.VK_COLOR_SPACE_SRGB_NONLINEAR_KHR {
			return o, nil
		}
	}
	return C.VkSurfaceFormatKHR{}, fmt.Errorf("the window has no format that shows %v", viewer.ColorFormat)
}

func (s *swapchain) track(format pixel.Format) error {
	images, err := list("listing the window's images", func(n *C.uint32_t, out *C.VkImage) C.VkResult {
		return C.vkGetSwapchainImagesKHR(s.gpu.device, s.handle, n, out)
	})
	if err != nil {
		return err
	}
	for i, image := range images {
		w := windowImage{image: image}
		w.tracked, err = s.m.TrackTexture(resmgr.TextureDesc{
			Name: fmt.Sprint("swapchain/", i), Category: viewer.TargetCategory, Format: format,
			Width: int(s.extent.width), Height: int(s.extent.height), Usage: resmgr.RenderTarget,
		})
		if err != nil {
			return err
		}
		err = s.gpu.newSemaphore(&w.drawn)
		s.images = append(s.images, w)
		if err != nil {
			return err
		}
	}
	return nil
}

// acquire returns the next image, which is ready once the semaphore is, or nil if the window has none to give.
func (s *swapchain) acquire(ready C.VkSemaphore, size C.VkExtent2D) (*windowImage, error) {
	for range 2 {
		if s.stale || s.handle == 0 {
			if err := s.remake(size); err != nil || s.handle == 0 {
				return nil, err
			}
		}
		r := C.vkAcquireNextImageKHR(s.gpu.device, s.handle, math.MaxUint64, ready, 0, &s.current)
		if err := s.note("acquiring an image of the window", r); err != nil {
			return nil, err
		}
		if r != C.VK_ERROR_OUT_OF_DATE_KHR {
			return &s.images[s.current], nil
		}
	}
	return nil, nil
}

// blit records the copy of the picture to the image last acquired.
func (s *swapchain) blit(commands C.VkCommandBuffer, picture resmgr.NativeTexture, size C.VkExtent2D) {
	C.blit_to_window(commands, C.VkImage(picture.Image), C.VkImageLayout(picture.Layout), size, s.images[s.current].image, s.extent)
}

// present shows the image last acquired, once it is drawn.
func (s *swapchain) present() error {
	s.gpu.queueLock.Lock()
	defer s.gpu.queueLock.Unlock()
	return s.note("presenting", C.present(s.gpu.queue, s.handle, s.current, s.images[s.current].drawn))
}

func (s *swapchain) note(doing string, r C.VkResult) error {
	if r == C.VK_ERROR_OUT_OF_DATE_KHR || r == C.VK_SUBOPTIMAL_KHR {
		s.stale = true
		return nil
	}
	return check(doing, r)
}

// destroy needs an idle queue.
func (s *swapchain) destroy() (err error) {
	for _, w := range s.images {
		C.vkDestroySemaphore(s.gpu.device, w.drawn, nil)
		err = errors.Join(err, s.m.Release(w.tracked))
	}
	if s.handle != 0 { // a device without a window lacks the function
		C.vkDestroySwapchainKHR(s.gpu.device, s.handle, nil)
	}
	*s = swapchain{gpu: s.gpu, m: s.m}
	return err
}
