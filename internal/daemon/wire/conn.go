package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/resmgr/resmgr/internal/memory/lock"
)

const (
	headerSize  = 5
	keptPayload = 4 << 10 // while a connection is idle, as most of a daemon's are
	// MaxPayload bounds a message.
	MaxPayload = 128 << 10
)

// ErrBacklog ends a connection whose other end has fallen too far behind.
var ErrBacklog = errors.New("the other end does not read its messages")

// Conn carries messages. Any goroutine may send, and never waits; one may receive.
type Conn struct {
	// Under, if set, is a lock that every sender holds. The socket is then written once that is released.
	Under *lock.Lock

	socket  *net.UnixConn
	in      *bufio.Reader
	payload []byte

	mu       sync.Mutex // guards all below
	raw      syscall.RawConn
	write    func(fd uintptr) bool // of the backlog; made once, so that sending allocates nothing
	backlog  []byte
	most     int           // bytes of backlog
	draining chan struct{} // while a goroutine writes the backlog; closed when it ends
	err      error
}

// NewConn speaks the protocol on a socket that is read through in, and keeps at
// most backlog bytes that the socket has yet to take.
func NewConn(socket *net.UnixConn, in *bufio.Reader, backlog int) *Conn {
	c := &Conn{socket: socket, in: in, most: backlog}
	c.raw, c.err = socket.SyscallConn()
	c.write = func(fd uintptr) bool {
		c.backlog = slices.Delete(c.backlog, 0, writeNow(fd, c.backlog))
		return true
	}
	return c
}

// Send adds a message to the backlog, and flushes that. An error ends the connection.
func (c *Conn) Send(kind Kind, payload []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	c.backlog = append(append(binary.LittleEndian.AppendUint32(c.backlog, uint32(len(payload))), byte(kind)), payload...)
	switch {
	case len(c.backlog) > c.most:
		c.err, c.backlog = ErrBacklog, nil
		_ = c.socket.SetDeadline(time.Unix(1, 0)) // ends Receive and drain
	case c.Under != nil:
		c.Under.After(c)
	default:
		c.flush()
	}
	return c.err
}

// Do is the flush that Send has left to Under.
func (c *Conn) Do() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
}

// flush writes what the socket takes at once, which thus outlives the process, and leaves the rest to a goroutine.
func (c *Conn) flush() {
	if c.err != nil || c.draining != nil || len(c.backlog) == 0 {
		return
	}
	if c.err = c.raw.Write(c.write); c.err == nil && len(c.backlog) > 0 {
		c.draining = make(chan struct{})
		go c.drain()
	}
}

func (c *Conn) drain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.backlog) > 0 && c.err == nil {
		piece := c.backlog[:min(len(c.backlog), MaxPayload)]
		c.mu.Unlock()
		_, err := c.socket.Write(piece)
		if c.mu.Lock(); c.err == nil {
			c.err, c.backlog = err, c.backlog[len(piece):]
		}
	}
	close(c.draining)
	c.draining, c.backlog = nil, nil
}

// Write sends a part of the client's trace.
func (c *Conn) Write(p []byte) (int, error) {
	for piece := range slices.Chunk(p, MaxPayload) {
		if err := c.Send(KindTrace, piece); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// Receive returns the next message, whose payload is good until the next call.
func (c *Conn) Receive() (Kind, []byte, error) {
	if cap(c.payload) > keptPayload && c.in.Buffered() == 0 {
		c.payload = nil
	}
	header, err := c.in.Peek(headerSize)
	if err != nil {
		return 0, nil, c.cause(err)
	}
	size, kind := binary.LittleEndian.Uint32(header), Kind(header[4])
	if size > MaxPayload {
		return 0, nil, fmt.Errorf("%w: %d bytes are above the limit of %d", ErrMalformed, size, MaxPayload)
	}
	_, _ = c.in.Discard(headerSize) // they are buffered
	c.payload = slices.Grow(c.payload[:0], int(size))[:size]
	if _, err := io.ReadFull(c.in, c.payload); err != nil {
		return 0, nil, c.cause(err)
	}
	return kind, c.payload, nil
}

func (c *Conn) cause(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if errors.Is(c.err, ErrBacklog) {
		return c.err
	}
	return err
}

// SetDeadline bounds reading and writing, or with the zero time does not.
func (c *Conn) SetDeadline(t time.Time) { _ = c.socket.SetDeadline(t) }

// Close ends the connection, once the backlog has gone or linger has passed.
func (c *Conn) Close(linger time.Duration) {
	c.mu.Lock()
	c.flush()
	draining := c.draining
	c.mu.Unlock()
	if draining != nil && linger > 0 {
		select {
		case <-draining:
		case <-time.After(linger):
		}
	}
	_ = c.socket.Close() // a second Close is no fault
}
