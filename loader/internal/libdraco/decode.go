//go:build draco && linux && cgo

package libdraco

// #cgo CXXFLAGS: -std=c++17 -Wall -Wextra
// #cgo LDFLAGS: -ldraco
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
	"unsafe"

	"github.com/resmgr/resmgr/loader/internal/gltf"
)

func init() { gltf.LinkedDraco = decode }

// limits are what a worker may spend on one primitive.
type limits struct {
	memory uint64
	time   time.Duration // of the processor, so a busy machine does not use it up
}

// limitsFor leaves room for libdraco's tables of corners, and for attributes that the scene does not ask for.
func limitsFor(src []byte, indices []uint32, attributes []gltf.DracoAttribute) limits {
	size := uint64(len(src) + 4*len(indices))
	for _, a := range attributes {
		size += uint64(len(a.Data))
	}
	return limits{memory: 32<<20 + 32*size, time: 2*time.Second + time.Duration(size)*time.Microsecond}
}

func decode(src []byte, indices []uint32, attributes []gltf.DracoAttribute) error {
	return decodeWithin(limitsFor(src, indices, attributes), src, indices, attributes)
}

// decodeWithin never reuses a worker that has failed, since its memory may be damaged.
func decodeWithin(l limits, src []byte, indices []uint32, attributes []gltf.DracoAttribute) error {
	// A failure in a used worker may be due to an earlier stream, so only a new one's counts.
	if w := takeIdle(); w != nil && w.decode(l, src, indices, attributes) == nil {
		return nil
	}
	w, err := startWorker()
	if err != nil {
		return fmt.Errorf("starting a process for libdraco: %w", err)
	}
	return w.decode(l, src, indices, attributes)
}

// refusal is a worker's own account of what is wrong with a stream.
type refusal string

func (r refusal) Error() string { return string(r) }

// decode leaves the worker idle if it succeeds, and ends it otherwise.
func (w *worker) decode(l limits, src []byte, indices []uint32, attributes []gltf.DracoAttribute) error {
	err := w.ask(l, src, indices, attributes)
	if err == nil {
		w.rest()
		return nil
	}
	if ending := w.stop(); !errors.As(err, new(refusal)) {
		return fmt.Errorf("libdraco did not finish, so the stream is likely damaged: %s", ending)
	}
	return err
}

// ask sends a request and reads its answer. worker.cc describes both.
func (w *worker) ask(l limits, src []byte, indices []uint32, attributes []gltf.DracoAttribute) error {
	const longestRefusal = 1 << 10
	// The worker's own timer does not run while it is blocked.
	if err := w.socket.SetDeadline(time.Now().Add(time.Minute + 10*l.time)); err != nil {
		return err
	}
	head := []uint64{l.memory, uint64(l.time.Microseconds()), uint64(len(src)), uint64(len(indices)), uint64(len(attributes))}
	parts := [][]byte{unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(indices))), 4*len(indices))}
	for _, a := range attributes {
		head = append(head, uint64(a.ID), uint64(a.ComponentType), uint64(a.Components), uint64(len(a.Data)))
		parts = append(parts, a.Data)
	}
	if err := binary.Write(w.socket, binary.NativeEndian, head); err != nil {
		return err
	}
	if _, err := w.socket.Write(src); err != nil {
		return err
	}
	var length uint64
	if err := binary.Read(w.socket, binary.NativeEndian, &length); err != nil {
		return err
	}
	if length > 0 {
		text := make([]byte, min(length, longestRefusal))
		if _, err := io.ReadFull(w.socket, text); err != nil {
			return err
		}
		return refusal(text)
	}
	for _, part := range parts {
		if _, err := io.ReadFull(w.socket, part); err != nil {
			return err
		}
	}
	return nil
}
