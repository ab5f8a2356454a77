// Shared-gpu starts a daemon and three programs that each want all of its pool,
// and shows their shares as they join, take the focus and die.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/resmgr/resmgr/internal/daemon"
)

const pool = 96 << 20

var (
	deviceName = flag.String("device", "auto", "auto, vulkan or sim")
	validate   = flag.Bool("validate", false, "fail on any message from Vulkan's validation layer")
	pause      = flag.Duration("pause", 2*time.Second, "how long each step stays")
	socket     = flag.String("socket", "", "the daemon's socket (default one in a temporary folder)")
	clientName = flag.String("client", "", "be one client, of this name, until standard input ends")
)

func main() {
	flag.Parse()
	run := runDaemon
	if *clientName != "" {
		run = runClient
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "shared-gpu:", err)
		os.Exit(1)
	}
}

// runDaemon serves in this process what `resmgr daemon` would.
func runDaemon() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "shared-gpu")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *socket == "" {
		*socket = filepath.Join(dir, "sock")
	}
	d, err := daemon.Listen(daemon.Config{
		Socket: *socket, Capacity: pool, ReportDir: filepath.Join(dir, "reports"), Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	served := make(chan error)
	go func() { served <- d.Serve() }()
	fmt.Printf("To watch from another terminal: resmgr top --socket %s\n", *socket)

	s := &stage{daemon: d, programs: map[string]*program{}}
	return errors.Join(s.play(ctx), s.clear(), d.Close(), <-served)
}
