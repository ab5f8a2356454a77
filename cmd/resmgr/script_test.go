package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	library "github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(testenv.ScriptCommands{M: m}, map[string]func(){"resmgr": main, "sharer": sharer})
}

// sharer is a program whose Manager joins the daemon, and holds a buffer until its input ends.
func sharer() {
	dev, err := vulkan.Open(vulkan.Options{})
	if err != nil {
		panic(err)
	}
	m, err := library.New(dev, library.Options{Sharing: &library.Sharing{Name: "itself"}})
	if err == nil {
		_, err = m.NewBuffer(library.BufferDesc{Name: "mesh", Size: 64 << 20, Usage: library.Vertex}, nil)
	}
	if err != nil {
		panic(err)
	}
	fmt.Println("say")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func TestVulkanScripts(t *testing.T) {
	needVulkan(t)
	runScripts(t, "testdata/vulkan")
}

func needVulkan(t *testing.T) {
	t.Helper()
	dev, err := vulkan.Open(vulkan.Options{Validate: true})
	if err != nil {
		testenv.Missing(t, "a Vulkan driver and the validation layer", err)
	}
	if err := dev.Close(); err != nil {
		t.Fatal(err)
	}
}

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir:           dir,
		UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": statusCommand, "png": pngCommand, "scene": sceneCommand, "dds": ddsCommand,
		},
		Condition: func(name string) (bool, error) {
			if name != "wine" {
				return false, fmt.Errorf("there is no condition %q", name)
			}
			return testenv.Wine(), nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("V1", filepath.Join(testenv.Root(), "testdata", "v1"))
			// The race detector otherwise sleeps for a second in each process.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			for _, pair := range os.Environ() {
				if strings.HasPrefix(pair, "VK_") || strings.HasPrefix(pair, "LD_LIBRARY_PATH=") {
					env.Vars = append(env.Vars, pair)
				}
			}
			return nil
		},
	})
}

// statusCommand is `status N ARGS...`: it runs resmgr, which must exit with N.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec("resmgr", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
