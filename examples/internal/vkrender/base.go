//nolint:gocritic // dupSubExpr objects to the pointer checks that cgo generates
package vkrender

/*
#include <vulkan/vulkan.h>

// With no drawn semaphore, the commands touch no image of the window.
static VkResult submit_commands(VkQueue queue, VkCommandBuffer commands, VkSemaphore acquired, VkSemaphore drawn) {
	VkSubmitInfo info = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands,
		.waitSemaphoreCount = drawn != 0, .pWaitSemaphores = &acquired, .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_TRANSFER_BIT},
		.signalSemaphoreCount = drawn != 0, .pSignalSemaphores = &drawn,
	};
	VkResult r = vkEndCommandBuffer(commands);
	return r ? r : vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE);
}
*/
import "C"

import (
	"errors"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/examples/internal/viewer"
)

// Base is what any renderer on Vulkan needs: a device and, unless it was opened
// without a window, a swapchain. Its methods are called as a viewer.Renderer's are.
type Base struct {
	gpu
	m         *resmgr.Manager
	swapchain swapchain
	acquired  [viewer.FramesInFlight]C.VkSemaphore
}

// Hint asks for a window without an OpenGL context.
func (*Base) Hint(bool) { glfw.WindowHint(glfw.ClientAPI, glfw.NoAPI) }

// Start readies the swapchain, whose images the Manager is to track.
func (b *Base) Start(m *resmgr.Manager) (err error) {
	b.m, b.swapchain = m, swapchain{gpu: &b.gpu, m: m}
	for i := range b.acquired {
		err = errors.Join(err, b.newSemaphore(&b.acquired[i]))
	}
	return err
}

func (g *gpu) newSemaphore(out *C.VkSemaphore) error {
	info := C.VkSemaphoreCreateInfo{sType: C.VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}
	return check("creating a semaphore", C.vkCreateSemaphore(g.device, &info, nil, out))
}

func extent(width, height int) C.VkExtent2D {
	return C.VkExtent2D{width: C.uint32_t(width), height: C.uint32_t(height)}
}

// Resize makes the swapchain anew.
func (b *Base) Resize(width, height int) error {
	if b.instance.surface == 0 {
		return nil
	}
	return b.swapchain.remake(extent(width, height))
}

// Submit ends and submits the open frame's VkCommandBuffer, and shows the picture
// that it draws if the window has an image to give.
func (b *Base) Submit(commandBuffer unsafe.Pointer, picture resmgr.NativeTexture, width, height int) error {
	commands, size := C.VkCommandBuffer(commandBuffer), extent(width, height)
	if b.instance.surface == 0 {
		return b.submit(commands, 0, 0)
	}
	number, _ := b.m.Frame()
	acquired := b.acquired[number%viewer.FramesInFlight]
	image, err := b.swapchain.acquire(acquired, size)
	if err != nil {
		return err
	}
	if image == nil {
		return b.submit(commands, 0, 0)
	}
	b.swapchain.blit(commands, picture, size)
	if err := b.submit(commands, acquired, image.drawn); err != nil {
		return err
	}
	return b.swapchain.present()
}

func (b *Base) submit(commands C.VkCommandBuffer, acquired, drawn C.VkSemaphore) error {
	b.queueLock.Lock()
	defer b.queueLock.Unlock()
	return check("submitting a frame", C.submit_commands(b.queue, commands, acquired, drawn))
}

// Stop waits for the GPU, and ends what Start and Resize made.
func (b *Base) Stop() error {
	err := errors.Join(b.WaitIdle(), b.swapchain.destroy())
	for _, semaphore := range b.acquired {
		C.vkDestroySemaphore(b.device, semaphore, nil)
	}
	clear(b.acquired[:])
	return err
}
