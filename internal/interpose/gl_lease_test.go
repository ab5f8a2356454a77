//go:build linux && (amd64 || arm64)

package interpose_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/interpose"
)

func TestMesasVideoMemoryIsTheLimitOrTheLease(t *testing.T) {
	needGLHeaders(t)
	query := func(opt interpose.Options) string {
		opt.Env = []string{display(t)}
		o := plain.watch(t, opt, fixture(t, "glvram", "-lGL", "-lX11"))
		o.ok(t)
		return strings.TrimSpace(o.stdout)
	}
	var size, vendor uint64
	free := query(interpose.Options{Profile: limited(48 * mib)})
	if _, err := fmt.Sscanf(free, "%d %d %x", &size, &size, &vendor); err != nil || size <= 64 {
		t.Fatalf("without Enforce: %s", free)
	}
	if got, want := query(interpose.Options{Profile: limited(48 * mib), Enforce: true}), fmt.Sprintf("48 48 %x", vendor); got != want {
		t.Errorf("under Enforce: %s, want %s", got, want)
	}
	// Until there is a context, it is not known which pool is the program's.
	if got, want := query(interpose.Options{Socket: newSharedPool(t).socket()}), fmt.Sprintf("%d 64 %x", size, vendor); got != want {
		t.Errorf("with a daemon: %s, want %s", got, want)
	}
	// OpenGL does not tell a GPU's size, so without a profile the pool has none.
	for capacity, want := range map[uint64]uint64{0: size, 2048 * mib: 2048} {
		p := newSharedPool(t)
		check(t, p.Close())
		p.serveOf(capacity)
		if got, want := query(interpose.Options{Socket: p.socket()}), fmt.Sprintf("%d %d %x", size, want, vendor); got != want {
			t.Errorf("with a pool of %d: %s, want %s", capacity, got, want)
		}
	}
}

func TestGLSeesItsLease(t *testing.T) {
	o := plain.glplay(t, interpose.Options{Env: zink, Socket: newSharedPool(t).socket()}, "LINKED", "glx leak meminfo swap close")
	o.ok(t)
	var total, left, ati int
	if _, err := fmt.Sscan(o.stdout, &total, &left, &ati); err != nil || total != 64<<10 || left <= 0 || left >= total || ati != left {
		t.Errorf("the memory queries gave %q", o.stdout)
	}
}

func TestGLIsRefusedBeyondItsLease(t *testing.T) {
	o := plain.glplay(t, interpose.Options{Enforce: true, Socket: newSharedPool(t).socket()}, "DLSYM", "egl greedy")
	if s := o.ok(t); o.stdout != "0 505 0 0 0\n" || s.Run.Refused != 1 {
		t.Errorf("it printed %q; %+v", o.stdout, s.Run)
	}
}
