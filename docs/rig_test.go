//go:build linux && cgo

package docs

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// rig is a reader's machine: a home, a display and a GOBIN, all of its own.
type rig struct {
	home string
	env  []string
}

func newRig(t *testing.T) *rig {
	t.Helper()
	testenv.Heavy(t)
	dev, err := vulkan.Open(vulkan.Options{Validate: true})
	if err != nil {
		testenv.Missing(t, "a Vulkan driver with the validation layer", err)
	}
	must(t, dev.Close())

	// t.TempDir is named after the test, which can be too long for a socket.
	home, err := os.MkdirTemp("", "resmgr-docs")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	display, stop, err := testenv.StartDisplay(home)
	if err != nil {
		testenv.Missing(t, "Xvfb", err)
	}
	t.Cleanup(stop)

	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "RESMGR_") || strings.HasPrefix(v, "XDG_") || strings.HasPrefix(v, "WAYLAND_")
	})
	// Go keeps its settings and caches, which it would look for in the new home.
	kept := []string{"GOCACHE", "GOMODCACHE", "GOENV"}
	values, err := exec.Command("go", append([]string{"env"}, kept...)...).Output()
	must(t, err)
	for i, value := range strings.Split(string(values), "\n")[:len(kept)] {
		env = append(env, kept[i]+"="+value)
	}
	bin := filepath.Join(home, "go", "bin")
	return &rig{home, append(env, "HOME="+home, "XDG_RUNTIME_DIR="+home, "DISPLAY="+display, "no_proxy=*",
		"GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"), "REPOSITORY="+testenv.Root())}
}

// run returns all that a program printed. It ends whatever that leaves running.
func (r *rig) run(t *testing.T, dir, program string, args ...string) (string, error) {
	t.Helper()
	// With a pipe, Run would wait for a child in the background.
	out, err := os.CreateTemp(r.home, "output")
	must(t, err)
	defer out.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, r.env, out, out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	failure := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group is usually empty
	text, err := os.ReadFile(out.Name())
	must(t, err)
	if failure != nil {
		failure = fmt.Errorf("%w:\n%s", failure, text)
	}
	return string(text), failure
}

// largePicture takes 85 MiB on a GPU, and little on disk.
var largePicture = sync.OnceValue(func() []byte {
	return fixture.PNG(image.NewPaletted(image.Rect(0, 0, 4096, 4096), color.Palette{color.Black}))
})

// wall returns largePicture in a colour of its own, without the time that encoding takes.
func wall(red byte) []byte {
	file := slices.Clone(largePicture())
	const signatureAndHeader = 33
	palette := file[signatureAndHeader+4:] // the chunk's name, one colour and a checksum
	palette[4] = red
	binary.BigEndian.PutUint32(palette[7:], crc32.ChecksumIEEE(palette[:7]))
	return file
}

// newProject returns a folder with the assets that the manual speaks of.
func newProject(t *testing.T) string {
	t.Helper()
	triangle := fixture.Triangle()
	scene, picture := triangle["embedded.gltf"], &fstest.MapFile{Data: fixture.PNG(fixture.Noise(16, 16, 3))}
	const rgba8 = 37 // as a VkFormat
	files := fstest.MapFS{
		"hero.gltf": scene, "assets/lamp.gltf": scene,
		"assets/level2.glb": triangle["scene.glb"], "levels/harbor.glb": triangle["scene.glb"], "levels/mine.gltf": scene,
		"assets/terrain.ktx2": {Data: fixture.KTX2(rgba8, 4, 4, 0, 0, 1, 1, 0, make([]byte, 4*4*4))},
		"assets/wall.ktx2":    {Data: fixture.KTX2(rgba8, 4, 4, 0, 0, 1, 1, 0, make([]byte, 4*4*4))},
		"ui/button.png":       picture, "common/sky.png": picture, "heightmap.png": picture,
		"lamp.gltf": fixture.Triangle("my%20colour.png", "glass.png")["scene.gltf"], "glass.png": {Data: []byte(fixture.Pointer)},
		"phone.toml": {Data: []byte("extends = \"mobile-low\"\n")},
		"small.toml": {Data: []byte("[vram]\nlimit = \"16 MiB\"\n")},
	}
	maps.Copy(files, triangle)
	for i := range byte(13) {
		files[fmt.Sprintf("castle/wall%d.png", i)] = &fstest.MapFile{Data: wall(i)}
	}
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	return dir
}
