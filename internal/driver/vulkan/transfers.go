//go:build cgo

package vulkan

import (
	"sync"
	"time"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/internal/driver/vulkan/vk"
)

// transferQueue is the Queue of driver.Uploaders. Its copies never overlap within a submit, so they need
// no plan. A texture stays in the layout for copies from its OpInit until its OpRelease.
type transferQueue struct {
	mu sync.Mutex // each Manager of the device has a goroutine that uploads
	queue
	transitions []vk.Transition
}

// Uploaders gives the transfer queue and host image copy, where the device has them.
func (d *Driver) Uploaders() (u driver.Uploaders) {
	if h := &d.config.Handles; h.TransferQueue != 0 {
		u.Queue, u.Grain = &d.transfers, d.config.GPU.Grains[h.TransferFamily]
	}
	if d.hostCopies != nil {
		u.Filler = d.hostCopies
	}
	return u
}

func (t *transferQueue) Submit(ops []driver.Op) (uint64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.submit(len(ops) > 0, nil, true, func(rec vk.Recorder) {
		rec.Barrier(true, false, t.transitionsOf(ops, driver.OpInit))
		for i := range ops {
			switch op := &ops[i]; op.Kind {
			case driver.OpCopy:
				rec.Copy(op.Src.Handle, op.Src.Offset+op.SrcOffset, op.Dst.Handle, op.Dst.Offset+op.DstOffset, op.Size)
			case driver.OpUpload:
				rec.CopyImage(true, op.Src.Handle, op.Src.Offset+op.SrcOffset, op.Dst.Handle, vk.AspectColor, op.Region)
			}
		}
		rec.Barrier(false, true, t.transitionsOf(ops, driver.OpRelease))
	})
}

func (t *transferQueue) Wait(serial uint64, timeout time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.queue.Wait(serial, timeout)
}

// transitionsOf lists the barriers of each OpInit, or of each OpRelease. The result lasts until the next call.
func (t *transferQueue) transitionsOf(ops []driver.Op, kind driver.OpKind) []vk.Transition {
	t.transitions = t.transitions[:0]
	for i := range ops {
		if op := &ops[i]; op.Kind == kind && op.Dst.Texture {
			next := t.d.handOver(op)
			if kind == driver.OpInit {
				next.From, next.To, next.ToFamily = vk.LayoutUndefined, vk.LayoutTransferDst, next.FromFamily
			}
			t.transitions = append(t.transitions, next)
		}
	}
	return t.transitions
}

// handOver returns the barrier that takes a texture from the transfer queue to the main one. If its
// families differ, both queues record it. Else the transfer queue alone does, for the change of layout.
func (d *Driver) handOver(op *driver.Op) vk.Transition {
	t := vk.Transition{
		Image: op.Dst.Handle, Aspect: vk.AspectColor, Levels: uint32(op.Spec.Levels), Layers: allLayers(&op.Spec),
		From: vk.LayoutTransferDst, To: op.Dst.Layout,
	}
	if h := &d.config.Handles; op.Spec.Usage&driver.Concurrent == 0 {
		t.FromFamily, t.ToFamily = h.TransferFamily, h.QueueFamily
	}
	return t
}
