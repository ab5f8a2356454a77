package spill

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

func TestAKillLeavesNoFile(t *testing.T) {
	const variable = "TEST_SPILL_DIR"
	if dir := os.Getenv(variable); dir != "" {
		f, err := openSpill(dir)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		n, err := f.WriteAt([]byte("evicted"), 0)
		fmt.Println(n, err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	dir := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+dir)
	_, _ = child.StdinPipe() // neither fails before Start
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	_, _ = child.Process.Kill(), child.Wait()
	if files, err := os.ReadDir(dir); line != "7 <nil>\n" || len(files) != 0 || err != nil {
		t.Errorf("the child said %q, and left %v (%v)", line, files, err)
	}
}
