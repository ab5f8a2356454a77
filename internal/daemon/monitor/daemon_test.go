//go:build !race

package monitor

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/dev/browser"
)

// TestMain lets the test binary play a client.
func TestMain(m *testing.M) {
	name, gpu, isClient := strings.Cut(os.Getenv("TEST_CLIENT"), " on ")
	if !isClient {
		os.Exit(m.Run())
	}
	if err := playClient(name, gpu); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// playClient asks for a minimum of 40 MiB, and holds 80 buffers. When its input ends, it closes without releasing them.
func playClient(name, gpu string) error {
	dev, err := sim.Open(sim.Options{NoContent: true})
	if err != nil {
		return err
	}
	m, err := resmgr.New(dev, resmgr.Options{Report: io.Discard, Sharing: &resmgr.Sharing{Name: name, GPU: gpu, Minimum: 40 * mib}})
	for i := 0; i < 80 && err == nil; i++ {
		_, err = m.NewBuffer(resmgr.BufferDesc{Name: "mesh", Size: 64 << 10, Usage: resmgr.Vertex}, nil)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(m.BeginFrame(), m.EndFrame()); err != nil {
		return err
	}
	fmt.Println("ok")
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = m.Close() // it tells of the leaks
	return nil
}

func startClient(t *testing.T, socket, role string) (*os.Process, io.Closer) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), "RESMGR_SOCKET="+socket, "TEST_CLIENT="+role)
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the context's end has killed it
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "ok\n" {
		t.Fatalf("%s says %q", role, line)
	}
	return cmd.Process, in
}

func testRealDaemon(t *testing.T, tab browser.Tab) {
	dir, err := os.MkdirTemp("", "page") // a socket's path must be short
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	var log strings.Builder
	socket := filepath.Join(dir, "sock")
	d, err := daemon.Listen(daemon.Config{Socket: socket, Capacity: 64 * mib, ReportDir: dir, Log: slog.New(slog.NewTextHandler(&log, nil))})
	must(t, err)
	served := make(chan error)
	go func() { served <- d.Serve() }()
	t.Cleanup(func() { _ = d.Close(); must(t, <-served) })
	kernel := &Kernel{Root: os.DirFS(dir)}
	status := func() *Status { return kernel.Extend(d.Status()) }

	b := tab.In(t)
	b.Do(chromedp.Navigate(listen(t, "0", status).URL()))
	b.Is(texts("h2"), NoClients)
	editor, _ := startClient(t, socket, "editor on discrete")
	startClient(t, socket, "game on discrete")
	_, baker := startClient(t, socket, "baker on integrated")
	const clients = "h2, .trouble, .name, .unmet"
	await(t, b, texts(clients), "discrete|1 minimum unmet|editor|game|minimum unmet|integrated|baker")

	must(t, editor.Kill())
	await(t, b, texts(clients), "discrete|game|integrated|baker|Recent exits")
	must(t, baker.Close())
	const exits = "closed 5.0 MiB 80 leaked baker|died 5.0 MiB 80 held at death editor"
	await(t, b, texts("[data-key^=Recent] td:nth-child(n+3)")+`.replaceAll("|", " ").replace("baker ", "baker|")`, exits)

	var printed strings.Builder
	must(t, status().WriteText(&printed))
	expect(t, strings.Join(strings.Fields(printed.String()), " "), strings.Split(exits, "|")...)
	must(t, d.Close())
	expect(t, log.String(), `how=died reason="" held_at_death=80`, `how=closed reason="" leaks=80`)
}
