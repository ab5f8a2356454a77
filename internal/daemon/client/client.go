// Package client keeps a program joined to a daemon, for a Manager and for `resmgr run`.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/daemon/wire"
	"github.com/resmgr/resmgr/internal/memory/lock"
	"github.com/resmgr/resmgr/internal/record/trace"
)

const (
	// AnswerWait is how long a daemon has to answer, and the longest pause between tries to join one.
	AnswerWait = 500 * time.Millisecond
	firstRetry = 20 * time.Millisecond
	dropRetry  = 2 * time.Second // within the time for which a daemon keeps a lease
)

// Client is one program's link to the daemon on a socket. Mu guards it, and its
// methods and callbacks run under Mu, where sending only appends to a buffer.
type Client struct {
	Socket   string
	Mu       *lock.Lock
	Warnings io.Writer          // is written under Mu, so it must not wait
	Hello    func() wire.Hello  // introduces the program to each daemon
	Begin    func(*trace.Sink)  // puts a new connection to work
	Answer   func(granted bool) // answers a new Grant, or else a ping

	Grant  wire.Grant // the last one, of this daemon or an earlier one
	Sent   wire.Usage // the last one since the Hello
	Silent bool       // the program may set it; the daemon's next message or its loss clears it

	conn    *wire.Conn // nil while no daemon is joined
	hello   wire.Hello
	heard   sync.Cond // tells of each message, loss and rejoining
	running context.Context
	stop    context.CancelFunc
}

// Join starts the Client, and connects if a daemon answers soon. It may unlock.
func (c *Client) Join() {
	c.heard.L = c.Mu
	c.running, c.stop = context.WithCancel(context.Background())
	_ = c.connect() // Keep tries again, and tells of a refusal
}

// Joined reports whether a daemon is connected.
func (c *Client) Joined() bool { return c.conn != nil }

// Keep obeys the daemon, and rejoins whenever need be, until End.
func (c *Client) Keep() {
	c.begin()
	go c.run()
}

// Send tells the daemon the program's usage. It needs a daemon that is joined.
// The program calls it soon after any change, as the daemon does not ask.
func (c *Client) Send(u wire.Usage) {
	c.Sent = u
	_ = c.conn.SendUsage(u) // listen fails too
}

// Wait reports whether done came true, or the connection changed, in time. It may unlock.
func (c *Client) Wait(most time.Duration, done func() bool) bool {
	conn, late := c.conn, false
	defer time.AfterFunc(most, func() {
		c.Mu.Lock()
		defer c.Mu.Unlock()
		late = true
		c.heard.Broadcast()
	}).Stop()
	for c.conn == conn && !done() && !late {
		c.heard.Wait()
	}
	return c.conn != conn || done()
}

// End leaves the daemon, which has AnswerWait to take what is unsent. It may unlock.
func (c *Client) End() {
	c.stop()
	if conn := c.conn; conn != nil {
		c.conn = nil
		c.unlocked(func() { conn.Close(AnswerWait) })
	}
}

// run is the goroutine of Keep. It may unlock.
func (c *Client) run() {
	c.Mu.Lock()
	defer c.Mu.Unlock()
	var told wire.DropError
	for pause := firstRetry; c.running.Err() == nil; pause = min(2*pause, AnswerWait) {
		var err error
		if c.conn != nil {
			err, pause = c.listen(c.conn), firstRetry
		} else if err = c.connect(); err == nil {
			c.begin()
			continue
		}
		if drop, ok := errors.AsType[wire.DropError](err); ok && c.running.Err() == nil {
			if drop != told {
				fmt.Fprintf(c.Warnings, "resmgr: %v; it goes on alone\n", drop)
			}
			told, pause = drop, dropRetry
		}
		c.unlocked(func() {
			select {
			case <-c.running.Done():
			case <-time.After(pause):
			}
		})
	}
}

// connect says hello, and waits for the first Grant. It may unlock.
func (c *Client) connect() (err error) {
	var conn *wire.Conn
	c.unlocked(func() { conn, err = wire.Dial(c.running, c.Socket, time.Now().Add(AnswerWait)) })
	if err != nil {
		return err
	}
	c.unlocked(wire.MarkLeased)
	c.Sent, c.Grant.Serial = wire.Usage{}, 0
	c.hello, conn.Under = c.Hello(), c.Mu
	c.hello.Volunteers = true
	err = conn.SendHello(&c.hello)
	for granted := false; err == nil && !granted; {
		granted, err = c.receive(conn)
	}
	if err = errors.Join(err, c.running.Err()); err != nil {
		c.unlocked(func() { conn.Close(0) })
		return err
	}
	conn.SetDeadline(time.Time{})
	c.conn = conn
	return nil
}

func (c *Client) begin() {
	if c.conn != nil {
		c.Begin(&trace.Sink{Writer: c.conn, Version1: !c.Grant.ReadsTiles, Failed: func(error) {}}) // listen fails too
	}
}

// listen obeys a daemon until the connection ends. It may unlock.
func (c *Client) listen(conn *wire.Conn) error {
	for {
		granted, err := c.receive(conn)
		if err != nil {
			c.conn = nil
			c.unlocked(func() { conn.Close(0) })
			return err
		}
		if c.conn != nil {
			c.Answer(granted)
		}
	}
}

// receive waits for a Grant or a ping. It may unlock.
func (c *Client) receive(conn *wire.Conn) (granted bool, err error) {
	var g wire.Grant
	c.unlocked(func() { g, err = conn.Next() })
	if g.MinimumUnmet && !c.Grant.MinimumUnmet && c.running.Err() == nil {
		fmt.Fprintf(c.Warnings, "resmgr: a minimum of %s cannot be met beside what other programs keep of the GPU's %s; %q goes on with its fair share\n",
			bytesize.Format(c.hello.Minimum), bytesize.Format(g.Capacity), c.hello.Name)
	}
	c.Grant = cmp.Or(g, c.Grant)
	c.Silent = c.Silent && err != nil && c.conn == nil // a failure to join is no news
	c.heard.Broadcast()
	return g.Serial != 0, err
}

// unlocked calls do without Mu. It may unlock.
func (c *Client) unlocked(do func()) {
	c.Mu.Unlock()
	defer c.Mu.Lock()
	do()
}
