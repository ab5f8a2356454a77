//go:build cgo

package compute

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/examples/internal/shaders"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

const (
	passes = 8
	words  = 256 * shaders.AccumulateGroup
	seed   = 1000
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadBackOnVulkan(t *testing.T) {
	dev := testdev.Vulkan(t)
	h, err := vulkan.HandlesOf(dev)
	check(t, err)
	pass, err := NewVulkan(h, passes)
	check(t, err)
	defer pass.Close()
	readBack(t, dev, pass.Run)
}

func TestReadBackOnOpenGL(t *testing.T) {
	dev := testdev.OpenGL(t) // which initialises package gl
	var major, minor int32
	gl.GetIntegerv(gl.MAJOR_VERSION, &major)
	gl.GetIntegerv(gl.MINOR_VERSION, &minor)
	if 10*major+minor < 43 {
		testenv.Missing(t, "OpenGL 4.3", fmt.Errorf("the context has %d.%d", major, minor))
	}
	pass, err := NewOpenGL()
	check(t, err)
	defer pass.Close()
	readBack(t, dev, pass.Run)
}

// readBack runs a pass and starts a read in each frame, and looks at no read until
// all are under way. Each must hold the buffer as its own frame left it.
func readBack(t *testing.T, dev *device.Device, run func(resmgr.NativeBuffer) error) {
	dev, spy := testdev.Spy(dev)
	// With every frame allowed in flight, BeginFrame has no cause to wait either.
	m, err := resmgr.New(dev, resmgr.Options{FramesInFlight: passes, AlwaysStage: true})
	check(t, err)
	defer func() { check(t, m.Close()) }()
	waits := 0
	spy.Fail(func(call string, _ int) error {
		if call == "Wait" {
			waits++
		}
		return nil
	})

	// This one takes the start of the block, so that a pass which ignores Offset fails.
	first, err := m.NewBuffer(resmgr.BufferDesc{Name: "first", Size: 4 * words, Usage: resmgr.Storage}, nil)
	check(t, err)
	defer func() { check(t, m.Release(first)) }()

	start := make([]uint32, words)
	for i := range start {
		start[i] = seed
	}
	buffer, err := m.NewBuffer(resmgr.BufferDesc{Name: "words", Size: 4 * words, Usage: resmgr.Storage}, resmgr.Bytes(start))
	check(t, err)
	defer func() { check(t, m.Release(buffer)) }()

	var reads [passes]resmgr.Read
	var got [passes][words]uint32
	for frame := range passes {
		check(t, m.BeginFrame())
		native, err := m.UseBuffer(buffer)
		check(t, err)
		check(t, run(native))
		reads[frame], err = m.StartReadBuffer(buffer, 0, resmgr.Bytes(got[frame][:]))
		check(t, err)
		check(t, m.EndFrame())
	}
	for frame, read := range reads {
		poll(t, read)
		for i, word := range got[frame] {
			if want := uint32(seed + (frame+1)*(i+1)); word != want {
				t.Fatalf("frame %d: word %d is %d, want %d", frame, i, word, want)
			}
		}
	}
	if waits != 0 {
		t.Errorf("%d waits reached the driver", waits)
	}

	_, err = m.ReadBuffer(buffer)
	check(t, err)
	if waits == 0 {
		t.Error("the wait of a blocking read went uncounted")
	}
}

func poll(t *testing.T, read resmgr.Read) {
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(time.Millisecond) {
		done, err := read.Poll()
		check(t, err)
		if done {
			return
		}
	}
	t.Fatal("a read never finished")
}
