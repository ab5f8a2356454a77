package wire

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"
)

const (
	clientBacklog = 32 << 20
	socketBuffer  = 4 << 20
	maxReason     = 512
)

// DropError is a daemon's reason for ending a connection.
type DropError string

func (e DropError) Error() string { return "the daemon refuses this program: " + string(e) }

// Dial opens a client's connection. The deadline stays on it, for the Hello and its answer.
func Dial(ctx context.Context, path string, deadline time.Time) (*Conn, error) {
	dialed, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	socket := dialed.(*net.UnixConn)
	_ = socket.SetWriteBuffer(socketBuffer) // the system gives what it allows
	c := NewConn(socket, bufio.NewReader(socket), clientBacklog)
	c.SetDeadline(deadline)
	if err := c.upgrade(); err != nil {
		c.Close(0)
		return nil, err
	}
	return c, nil
}

func (c *Conn) upgrade() error {
	if _, err := io.WriteString(c.socket, "GET "+JoinPath+" HTTP/1.1\r\nHost: resmgr\r\nConnection: Upgrade\r\nUpgrade: "+Upgrade+"\r\n\r\n"); err != nil {
		return err
	}
	return readUpgrade(c.in)
}

// readUpgrade reads the answer to the request, and no further. It does without
// net/http, which would add TLS and much else to every program that has a Manager.
func readUpgrade(in *bufio.Reader) error {
	line, err := in.ReadSlice('\n')
	if err != nil {
		return err
	}
	version, status, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
	if !strings.HasPrefix(version, "HTTP/1.") {
		return fmt.Errorf("%w: the answer is not HTTP: %.40q", ErrMalformed, line)
	}
	var length int64
	for {
		if line, err = in.ReadSlice('\n'); err != nil {
			return err
		}
		name, value, isHeader := strings.Cut(string(line), ":")
		if !isHeader {
			break
		}
		if strings.EqualFold(name, "Content-Length") {
			length, _ = strconv.ParseInt(strings.TrimSpace(value), 10, 64) // without it, the status is the whole reason
		}
	}
	if code, _, _ := strings.Cut(status, " "); code == "101" {
		return nil
	}
	if body, _ := io.ReadAll(io.LimitReader(in, min(length, maxReason))); len(body) > 0 {
		status += ": " + strings.TrimSpace(string(body))
	}
	return DropError(status)
}

// Model drops from a device's name what differs between its OpenGL and Vulkan drivers.
func Model(device string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(device, "Mesa "), " (")
	name, _, _ = strings.Cut(name, "/")
	return cmp.Or(name[:min(len(name), MaxName)], "gpu")
}

// SendHello sends one.
func (c *Conn) SendHello(h *Hello) error {
	payload, _ := json.Marshal(h) // plain data cannot fail
	return c.Send(KindHello, payload)
}

// ParseHello decodes and checks one.
func ParseHello(b []byte) (*Hello, error) {
	h := new(Hello)
	if err := json.Unmarshal(b, h); err != nil {
		return nil, fmt.Errorf("%w: the hello: %w", ErrMalformed, err)
	}
	return h, h.Check()
}

// Next returns the daemon's next Grant, or for a ping the zero Grant. The client answers both with its Usage.
func (c *Conn) Next() (Grant, error) {
	for {
		switch kind, payload, err := c.Receive(); {
		case err != nil || kind == KindPing:
			return Grant{}, err
		case kind == KindGrant:
			return ParseGrant(payload)
		case kind == KindDrop:
			return Grant{}, DropError(payload)
		}
	}
}
