package stream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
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
	lease             atomic.Uint64
	progress, refused atomic.Uint32
}

// Ring is the events of one process, from its first call of an API until it ends or runs another program.
// Any goroutine may call Pulse, Ended and Show; one may Wait, and one do the rest.
type Ring struct {
	PID int

	file             *os.File
	mapping          []byte
	shared           *shared
	tail             uint64 // kept here too, since the program can write to the mapping
	bell             uint32
	pending, wrapped []byte // what was fetched and is left, before and after the ring's end
	decoder          decoder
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

// Show sets what the process sees of its budgets: the use of vram and ram, and its lease or 0.
func (r *Ring) Show(vram, ram, lease uint64) {
	r.shared.used[0].Store(vram)
	r.shared.used[1].Store(ram)
	r.shared.lease.Store(lease)
}

// Fetch takes all that has been written so far, for Next.
func (r *Ring) Fetch() error {
	bytes, head := r.mapping[headerSize:], r.shared.head.Load()
	if head-r.tail > uint64(len(bytes)) {
		return ErrDamaged
	}
	at, n := int(r.tail%uint64(len(bytes))), int(head-r.tail)
	first := min(n, len(bytes)-at)
	r.pending, r.wrapped = bytes[at:at+first], bytes[:n-first]
	r.unwrap()
	return nil
}

// unwrap has pending begin with a whole record. Records are read in place, but for one that the ring's end cuts in two.
func (r *Ring) unwrap() {
	if len(r.pending) == 0 {
		r.pending, r.wrapped = r.wrapped, nil
	} else if len(r.pending) >= 4 && len(r.wrapped) > 0 {
		if missing := int64(binary.NativeEndian.Uint32(r.pending)) - int64(len(r.pending)); missing > 0 {
			n := min(missing, int64(len(r.wrapped)))
			r.pending, r.wrapped = slices.Concat(r.pending, r.wrapped[:n]), r.wrapped[n:]
		}
	}
}

// Pending reports whether a fetched event is left, and gives its time.
func (r *Ring) Pending() (nanos uint64, ok bool) {
	if len(r.pending) >= recordHeader {
		nanos = binary.NativeEndian.Uint64(r.pending[nanosAt:])
	}
	return nanos, len(r.pending) > 0
}

// Next passes on the pending event, and the answer back if it is a question.
func (r *Ring) Next(take func(*Event) (allowed bool)) error {
	size, err := r.decoder.decode(r.pending)
	if err != nil {
		r.pending, r.wrapped = nil, nil
		return err
	}
	allowed := take(&r.decoder.event)
	r.pending, r.tail = r.pending[size:], r.tail+uint64(size)
	r.unwrap()
	if r.decoder.event.Ask {
		if r.shared.refused.Store(0); !allowed {
			r.shared.refused.Store(1)
		}
	}
	if len(r.pending) == 0 || r.tail-r.shared.tail.Load() >= batch {
		r.shared.tail.Store(r.tail)
		r.Pulse()
	}
	return nil
}

// Pulse wakes the process if it waits, and keeps it from taking the reader for stalled.
func (r *Ring) Pulse() {
	r.shared.progress.Add(1)
	futex(&r.shared.progress, futexWake, 1, nil)
}

// Wait reports whether the process has asked to be read since the last Wait, or does so within the given time.
func (r *Ring) Wait(most time.Duration) (asked bool) {
	timeout, before := unix.NsecToTimespec(most.Nanoseconds()), r.bell
	futex(&r.shared.doorbell, futexWait, before, &timeout)
	r.bell = r.shared.doorbell.Load()
	return r.bell != before
}

// futex has no result, since an early return is harmless.
func futex(word *atomic.Uint32, op, value uint32, timeout *unix.Timespec) {
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), uintptr(op), uintptr(value), uintptr(unsafe.Pointer(timeout)), 0, 0)
}
