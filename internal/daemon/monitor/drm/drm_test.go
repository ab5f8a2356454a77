package drm

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"
)

// tree is a made-up root with proc and sys.
type tree struct{ fstest.MapFS }

func (t tree) file(name, content string) { t.MapFS[name] = &fstest.MapFile{Data: []byte(content)} }
func (t tree) link(name, target string) {
	t.MapFS[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func (t tree) open(pid, fd int, target, fdinfo string) {
	t.file(fmt.Sprintf("proc/%d/comm", pid), fmt.Sprintf("p%d\n", pid))
	t.link(fmt.Sprintf("proc/%d/fd/%d", pid, fd), target)
	t.file(fmt.Sprintf("proc/%d/fdinfo/%d", pid, fd), "pos:\t0\nflags:\t02100002\n"+fdinfo)
}

func (t tree) gpu(pid, fd int, device, client, sizes string) {
	t.open(pid, fd, "/dev/dri/renderD128", "drm-driver:\tx\ndrm-pdev:\t"+device+"\ndrm-client-id:\t"+client+"\n"+sizes)
}

// ReadDir keeps process 1 private.
func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "proc/1/fd" {
		return nil, fs.ErrPermission
	}
	return t.MapFS.ReadDir(name)
}

func asJSON[T any](t *testing.T, v T) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSizes(t *testing.T) {
	for name, c := range map[string]struct{ fdinfo, want string }{
		"units": {
			"drm-total-vram0:\t3 MiB\ndrm-resident-vram0: \t2 KiB\ndrm-shared-vram0:\t7\ndrm-purgeable-vram0:\t0\ndrm-active-vram0:\t1",
			`[{"name":"vram0","total":3145728,"resident":2048,"shared":7,"purgeable":0,"active":1}]`,
		},
		"the alias alone":       {"drm-memory-vram:\t5\n", `[{"name":"vram","resident":5}]`},
		"the alias first":       {"drm-memory-vram:\t5\ndrm-resident-vram:\t6\n", `[{"name":"vram","resident":6}]`},
		"the alias last":        {"drm-resident-vram:\t6\ndrm-memory-vram:\t5\n", `[{"name":"vram","resident":6}]`},
		"total is not resident": {"drm-total-memory:\t9\n", `[{"name":"memory","total":9}]`},
		"regions stay apart": {
			"drm-total-system:\t1\ndrm-total-gtt:\t2\ndrm-total-stolen-local0:\t3\n",
			`[{"name":"gtt","total":2},{"name":"stolen-local0","total":3},{"name":"system","total":1}]`,
		},
		"clocks and private keys": {"drm-total-cycles-rcs:\t77\ndrm-cycles-rcs:\t7\ndrm-engine-gfx:\t5 ns\namd-memory-visible-vram:\t1 KiB\n", `[]`},
		"nonsense": {
			"drm-total-a:\t-1\ndrm-total-b:\t1 parsec\ndrm-total-c:\t18446744073709551615 KiB\ndrm-total-d:\ndrm-total-:\t1\ndrm-total\n", `[]`,
		},
	} {
		root := tree{fstest.MapFS{}}
		root.gpu(10, 3, "a", "1", c.fdinfo)
		if got := asJSON(t, Read(root, nil).Programs[0].Regions); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestEachOpenFileCountsOnce(t *testing.T) {
	root := tree{fstest.MapFS{}}
	resident := func(n int) string { return fmt.Sprintf("drm-resident-vram:\t%d\ndrm-shared-vram:\t1\n", n) }
	root.gpu(9, 3, "a", "1", resident(100))
	root.gpu(9, 4, "a", "1", resident(100))  // a dup
	root.gpu(9, 5, "a", "2", resident(20))   // opened again
	root.gpu(9, 6, "b", "1", resident(3))    // the same identifier on another card
	root.gpu(10, 3, "a", "1", resident(100)) // inherited
	root.gpu(11, 3, "a", "3", resident(500)) // shares a buffer with 9
	root.gpu(12, 3, "a", "4", resident(900)) // inherited from the exception
	root.gpu(13, 3, "a", "4", resident(900))
	for _, pid := range []int{14, 15} { // no device and no identifier
		root.open(pid, 3, "/dev/dri/card0", "drm-driver:\tx\n"+resident(2))
		root.open(pid, 4, "/dev/dri/card0", "drm-driver:\tx\n"+resident(2))
	}
	root.open(16, 3, "/dev/dri/card1", "") // a driver that keeps no figures
	root.open(16, 4, "/dev/accel/accel0", "drm-driver:\tx\n"+resident(1))
	root.link("proc/16/fd/5", "/dev/dri/card0") // closed meanwhile
	root.file("proc/17/comm", "gone\n")
	root.link("proc/self", "9")
	root.gpu(1, 3, "a", "5", resident(7))

	usage := Read(root, []int{13})
	var got string
	for _, p := range usage.Programs {
		got += fmt.Sprintf("%d %s %s %d %d;", p.PID, p.Name, p.Device, *p.Regions[0].Resident, *p.Regions[0].Shared)
	}
	if want := "11 p11 a 500 1;9 p9 a 120 2;9 p9 b 3 1;14 p14  2 1;15 p15  2 1;"; got != want || usage.Hidden != 1 {
		t.Errorf("got %s with %d hidden, want %s with 1", got, usage.Hidden, want)
	}
}

func TestCards(t *testing.T) {
	root := tree{fstest.MapFS{}}
	for file, size := range map[string]string{"vram_total": "800\n", "vram_used": "300\n", "vis_vram_total": "25\n", "vis_vram_used": "5\n"} {
		root.file("sys/devices/0000:03:00.0/mem_info_"+file, size)
	}
	for _, name := range []string{"card0", "card0-DP-1", "renderD128"} {
		root.link("sys/class/drm/"+name+"/device", "../../../devices/0000:03:00.0")
	}
	root.file("sys/class/drm/card1/device/vendor", "0x8086\n")
	want := `[{"name":"card0","device":"0000:03:00.0","total":800,"used":300,"visible_total":25,"visible_used":5}]`
	if got := asJSON(t, Read(root, nil).Cards); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAKernelThatOffersNothing(t *testing.T) {
	if got, want := asJSON(t, Read(fstest.MapFS{}, nil)), `{"cards":[],"programs":[],"hidden":0}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
