package main

import (
	"math"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/resmgr/resmgr/internal/cli/opendevice"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"shared-gpu": main}) }

func TestTheSharesFollowTheStory(t *testing.T) {
	dev, err := opendevice.Open("vulkan", opendevice.Options{Validate: true})
	if err != nil {
		testenv.Missing(t, "a Vulkan driver with the validation layer", err)
	}
	if err := dev.Close(); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "shared-gpu", "--pause", "0", "--device", "vulkan", "--validate")
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	want := []float64{96, 48, 48, 32, 32, 32, 24, 48, 24, 32, 64}
	leases := regexp.MustCompile(`lease ([\d.]+) MiB`).FindAllStringSubmatch(string(out), -1)
	if len(leases) != len(want) || !strings.Contains(string(out), "The baker died holding") || strings.Contains(string(out), "holding 0 B") {
		t.Fatalf("want %d leases and the baker's death in:\n%s", len(want), out)
	}
	for i, lease := range leases {
		if got, _ := strconv.ParseFloat(lease[1], 64); math.Abs(got-want[i]) > 2 {
			t.Errorf("lease %d is not %v MiB in:\n%s", i, want[i], out)
		}
	}
}
