package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// arm64Script is set where scripts/arm64.sh runs the test under qemu.
var arm64Script = os.Getenv("ARM64_SCRIPT")

// Emulated reports whether the test runs under qemu. There the C compiler is for arm64, and has no library but libc's and its own.
func Emulated() bool { return arm64Script != "" }

// Native skips a test under qemu, which lacks something that the test needs.
func Native(tb testing.TB, needs string) {
	tb.Helper()
	if Emulated() {
		tb.Skipf("skipped under qemu, since it needs %s", needs)
	}
}

// Startable lets a program that was built for the test's processor be started by its path, under qemu too.
func Startable(program string) error {
	if !Emulated() {
		return nil
	}
	if out, err := exec.Command("sh", arm64Script, "wrap", program).CombinedOutput(); err != nil {
		return fmt.Errorf("wrapping %s: %w\n%s", program, err, out)
	}
	return nil
}

// ScriptCommands is for testscript.Main, in place of the M. It makes the commands Startable.
type ScriptCommands struct{ *testing.M }

// Run runs the tests. By now testscript has put the folder of the commands first on PATH.
func (m ScriptCommands) Run() int {
	commands, _ := filepath.Glob(filepath.Join(filepath.SplitList(os.Getenv("PATH"))[0], "*"))
	for _, command := range commands {
		if err := Startable(command); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	}
	return m.M.Run()
}
