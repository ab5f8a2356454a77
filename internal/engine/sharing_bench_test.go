package engine_test

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/daemon"
)

// BenchmarkJoined is BenchmarkRecording for a Manager that has joined a daemon, which runs in this process.
func BenchmarkJoined(b *testing.B) {
	dir := b.TempDir()
	socket := filepath.Join(dir, "s")
	d, err := daemon.Listen(daemon.Config{Socket: socket, ReportDir: dir, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		b.Fatal(err)
	}
	go func() { _ = d.Serve() }()
	b.Cleanup(func() { _ = d.Close() })
	managers := []*resmgr.Manager{onVulkan(b, resmgr.Options{}), onVulkan(b, resmgr.Options{Sharing: &resmgr.Sharing{Socket: socket}})}
	b.ReportMetric(churnRatio(b, managers), "joined/plain")
	if s := d.Status(); s.Counters.Joins != 1 || len(s.Clients) != 1 || s.Clients[0].Resources == 0 {
		b.Fatalf("it was not joined throughout: %+v", s)
	}
}
