package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheWalkShowsWhatItSays(t *testing.T) {
	t.Setenv("RESMGR_PROFILE", "")
	out := outputOf(t, main)
	for _, want := range []string{
		`"level": full`,
		`marker leaves 1000\.\nReset leaves 0; the peak was 4000`,
		`inner job\n.*outer job`,
		`Frame 3 has 100 bytes.*"written in frame 2"`,
		`After 3 labels.*#1"\.\nAfter 4 labels.*#4"`,
		`reuses the slot: true`,
		`"bullets".*1 live allocation`,
		`free ranges 4, largest 1024 bytes, fragmentation 75%\.\n.*free ranges 1, largest 8192`,
		`to 1000, and kept "hello"`,
		`"enemies".*closed`,
		`made 4000 allocations, and left 0`,
		`main\.enemy holds a pointer`,
		`Health:25}.*\n  cleaning up orc`,
		`\[{imp 3} {bat 2}\].*finds {imp 3}`,
		`overrun at offset 100.*\n.*\n.*\n.*guard\.go:\d+`,
		`write after free at offset 7`,
		`stale handle.*ownership\.go:\d+`,
		`last handle:\n  unloading waves`,
		`lamp's mesh\n.*lamp's material\n.*harbor's music`,
		`"navigation" needs 48\.0 MiB, but budget "ram"`,
		`EndFrame left 0 bytes`,
		`\n  ram +3[6-9]\.\d MiB`,
		`Host allocators\n.*\n +32\.0 MiB +10\.0 MiB.*physics`,
	} {
		if !regexp.MustCompile(want).Match(out) {
			t.Errorf("nothing matches %s", want)
		}
	}
	if t.Failed() {
		t.Logf("the output:\n%s", out)
	}
}

func outputOf(t *testing.T, program func()) []byte {
	file := must(os.Create(filepath.Join(t.TempDir(), "stdout")))
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = file
	program()
	check(file.Close())
	return must(os.ReadFile(file.Name()))
}
