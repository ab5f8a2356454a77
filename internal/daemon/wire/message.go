// Package wire is the daemon's protocol, and its client. docs/protocol.md describes the format.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/resmgr/resmgr/internal/daemon/fairshare"
)

// Version is that of the protocol, and Upgrade its name in HTTP.
const (
	Version = 1
	Upgrade = "resmgr/1"
)

// The paths that the socket serves.
const (
	StatusPath = "/v1/status"
	JoinPath   = "/v1/join"
)

// MaxName bounds the names of a client and its GPU, in bytes.
const MaxName = 256

// UnknownSize is the GPUSize of a client that does not know it, as under OpenGL, and so the Capacity of a pool
// whose size nobody has told. It prints as 2 GiB, but is no size that a GPU or a profile would have.
const UnknownSize = 2<<30 + 1

// ErrMalformed is wrapped by the error for what the protocol does not allow.
var ErrMalformed = errors.New("malformed message")

// Kind says what a message is. The values never change.
type Kind uint8

// The kinds of message. A client sends the first three.
const (
	KindHello Kind = iota + 1
	KindUsage
	KindTrace
	KindGrant
	KindPing
	KindDrop
)

// Hello is a client's first message, in JSON.
type Hello struct {
	Name string `json:"name"`
	// Instance tells apart the clients of one process, and is the same when one rejoins.
	Instance uint64 `json:"instance"`
	GPU      string `json:"gpu"`
	GPUSize  uint64 `json:"gpu_size"`
	Minimum  uint64 `json:"minimum"`
	// Volunteers says that it sends a Usage whenever that changes, and needs no ping. The first release does not.
	Volunteers bool `json:"volunteers,omitempty"`
	// Watched is the ID of the process that the client speaks for, if that is not its own. It is only shown.
	Watched int `json:"watched,omitempty"`
	Usage
}

// Check returns why a daemon cannot take it, if so.
func (h *Hello) Check() error {
	switch {
	case h.Name == "" || h.GPU == "" || max(len(h.Name), len(h.GPU)) > MaxName:
		return fmt.Errorf("%w: a name and a GPU's name have 1 to %d bytes", ErrMalformed, MaxName)
	case h.GPUSize == 0 || max(h.GPUSize, h.Minimum) > fairshare.MaxBytes:
		return fmt.Errorf("%w: a GPU of %d bytes with a minimum of %d is out of range", ErrMalformed, h.GPUSize, h.Minimum)
	}
	return h.check()
}

// Usage is what a client holds and wants.
type Usage struct {
	// Request rises when the client wants an answer, even if nothing changes.
	Request uint64 `json:"request"`
	// Applied is the Serial of the last Grant that it keeps to.
	Applied uint64 `json:"applied"`
	// Held is the most that it will use without a further Grant: its limit, or its use if that is more.
	Held     uint64 `json:"held"`
	Used     uint64 `json:"used"`
	Demand   uint64 `json:"demand"`
	Priority uint64 `json:"priority"`
	// Spare is the part of Demand that is only room to grow in, which others' needs outrank.
	Spare uint64 `json:"spare,omitempty"`
}

// Want is what the client has a use for now.
func (u *Usage) Want() uint64 { return u.Demand - u.Spare }

func (u *Usage) check() error {
	if most := max(u.Held, u.Used, u.Demand); most > fairshare.MaxBytes {
		return fmt.Errorf("%w: a size of %d bytes is out of range", ErrMalformed, most)
	}
	if u.Spare > u.Demand {
		return fmt.Errorf("%w: %d bytes are spare of a demand of %d", ErrMalformed, u.Spare, u.Demand)
	}
	if u.Priority < 1 || u.Priority > fairshare.MaxWeight {
		return fmt.Errorf("%w: priority %d is not between 1 and %d", ErrMalformed, u.Priority, fairshare.MaxWeight)
	}
	return nil
}

// Grant sets a client's limit.
type Grant struct {
	Serial uint64
	// Answers is the last Request that the daemon had seen.
	Answers                 uint64
	Limit, Target, Capacity uint64
	MinimumUnmet            bool
	// ReadsTiles says that the daemon takes a trace of version 2. The first release does not.
	ReadsTiles bool
}

// words are those of a message. The first release sends and reads only the first six.
type words [7]uint64

const leastBytes = 6 * 8

func (w words) encode() (b [8 * len(words{})]byte) {
	for i, v := range w {
		binary.LittleEndian.PutUint64(b[8*i:], v)
	}
	return b
}

// decode passes over further bytes, which are for later additions.
func decode(b []byte) (w words, err error) {
	if len(b) < leastBytes {
		return w, fmt.Errorf("%w: it has %d bytes, and needs %d", ErrMalformed, len(b), leastBytes)
	}
	for i := range min(len(w), len(b)/8) {
		w[i] = binary.LittleEndian.Uint64(b[8*i:])
	}
	return w, nil
}

// SendUsage sends one.
func (c *Conn) SendUsage(u Usage) error {
	b := words{u.Request, u.Applied, u.Held, u.Used, u.Demand, u.Priority, u.Spare}.encode()
	return c.Send(KindUsage, b[:])
}

// ParseUsage decodes and checks one.
func ParseUsage(b []byte) (Usage, error) {
	w, err := decode(b)
	if err != nil {
		return Usage{}, err
	}
	u := Usage{w[0], w[1], w[2], w[3], w[4], w[5], w[6]}
	return u, u.check()
}

// SendGrant sends one.
func (c *Conn) SendGrant(g Grant) error {
	w := words{g.Serial, g.Answers, g.Limit, g.Target, g.Capacity}
	if g.MinimumUnmet {
		w[5] |= 1
	}
	if g.ReadsTiles {
		w[5] |= 2
	}
	b := w.encode()
	return c.Send(KindGrant, b[:leastBytes])
}

// ParseGrant decodes one.
func ParseGrant(b []byte) (Grant, error) {
	w, err := decode(b)
	return Grant{w[0], w[1], w[2], w[3], w[4], w[5]&1 != 0, w[5]&2 != 0}, err
}
