package stream

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	headerSize = 4096
	// So much is read before the writer is given the room.
	batch                = 256 << 10
	futexWait, futexWake = 0, 1
)

// shared is struct rm_shared of native/c/ring.h.
type shared struct {
	head, ownNanos    atomic.Uint64
	doorbell, lost    atomic.Uint32
	pid               uint32
	_                 [36]byte
	tail              atomic.Uint64
	used              [2]atomic.Uint64
	progress, refused atomic.Uint32
}

// Ring is the events of one process, from its first call of an API until it ends or runs another program.
// Any goroutine may call Pulse and Ended; the rest is for one.
type Ring struct {
	PID int

	file    *os.File
	mapping []byte
	shared  *shared
	tail    uint64 // kept here too, since the program can write to the mapping
	bell    uint32
	pending []byte
	decoder decoder
}

// Open takes over a ring's file, and removes its name.
func Open(path string) (_ *Ring, err error) {
	r := &Ring{decoder: decoder{calls: map[string]string{}}}
	r.file, err = os.OpenFile(path, os.O_RDWR, 0)
	if err = errors.Join(err, os.Remove(path)); err == nil {
		err = r.mapFile()
	}
	if err != nil {
		_ = r.file.Close() // it may be nil
		return nil, fmt.Errorf("opening a process's events: %w", err)
	}
	r.shared = (*shared)(unsafe.Pointer(&r.mapping[0]))
	r.PID = int(r.shared.pid)
	return r, nil
}

func (r *Ring) mapFile() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() <= headerSize {
		return ErrDamaged
	}
	r.mapping, err = unix.Mmap(int(r.file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return err
}

// Close ends the use of the ring.
func (r *Ring) Close() error { return errors.Join(unix.Munmap(r.mapping), r.file.Close()) }

// Ended reports whether the process will write no more. What it wrote can still be read.
func (r *Ring) Ended() bool { return unix.Flock(int(r.file.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil }

// Lost reports whether the process has given up waiting for room.
func (r *Ring) Lost() bool { return r.shared.lost.Load() != 0 }

// OwnTime returns the time spent in the interposers, if they were built with RM_TIMING.
func (r *Ring) OwnTime() time.Duration { return time.Duration(r.shared.ownNanos.Load()) }

// Answer is what a question is told.
type Answer struct {
	Refused   bool
	VRAM, RAM uint64 // in use
}

// Read passes on all that has been written so far.
func (r *Ring) Read(take func(*Event) Answer) error {
	r.bell = r.shared.doorbell.Load()
	bytes, head := r.mapping[headerSize:], r.shared.head.Load()
	if head-r.tail > uint64(len(bytes)) {
		return ErrDamaged
	}
	at, n := int(r.tail%uint64(len(bytes))), int(head-r.tail)
	first := min(n, len(bytes)-at)
	r.pending = append(append(r.pending[:0], bytes[at:at+first]...), bytes[:n-first]...)
	for rest := r.pending; len(rest) > 0; {
		size, err := r.decoder.decode(rest)
		if err != nil {
			return err
		}
		answer := take(&r.decoder.event)
		rest, r.tail = rest[size:], r.tail+uint64(size)
		if r.decoder.event.Ask {
			r.shared.used[0].Store(answer.VRAM)
			r.shared.used[1].Store(answer.RAM)
			if r.shared.refused.Store(0); answer.Refused {
				r.shared.refused.Store(1)
			}
		}
		if len(rest) == 0 || r.tail-r.shared.tail.Load() >= batch {
			r.shared.tail.Store(r.tail)
			r.Pulse()
		}
	}
	return nil
}

// Pulse wakes the process if it waits, and keeps it from taking the reader for stalled.
func (r *Ring) Pulse() {
	r.shared.progress.Add(1)
	futex(&r.shared.progress, futexWake, 1, nil)
}

// Wait returns once the process has asked for a Read, or after the given time.
func (r *Ring) Wait(most time.Duration) {
	timeout := unix.NsecToTimespec(most.Nanoseconds())
	futex(&r.shared.doorbell, futexWait, r.bell, &timeout)
}

// futex has no result, since an early return is harmless.
func futex(word *atomic.Uint32, op, value uint32, timeout *unix.Timespec) {
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), uintptr(op), uintptr(value), uintptr(unsafe.Pointer(timeout)), 0, 0)
}
