package whole

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func put(path, content string) error {
	return Write(path, 0o666, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

// listing gives each file in a folder with its content.
func listing(dir string) (all string) {
	for _, e := range must(os.ReadDir(dir)) {
		all += fmt.Sprintf("%s=%.20s ", e.Name(), must(os.ReadFile(filepath.Join(dir, e.Name()))))
	}
	return all
}

// Windows refuses to rename over such a file.
func TestAFileThatIsOpenIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	must(0, put(path, "the old one"))
	viewer := must(os.Open(path))
	defer viewer.Close()
	if err, got := put(path, "new"), listing(filepath.Dir(path)); err != nil || got != "report=new " {
		t.Errorf("%v, and the folder has %s", err, got)
	}
}

func TestAKillLeavesNoDraft(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		t.Skip("this system has no file that goes with its process and can yet be kept")
	}
	const variable = "TEST_DRAFT_OF"
	if path := os.Getenv(variable); path != "" {
		f, err := Create(path, 0o600)
		fmt.Println(err)
		_, _ = io.Copy(f, os.Stdin)
		return
	}
	path := filepath.Join(t.TempDir(), "report")
	must(0, put(path, "old"))
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	must(child.StdinPipe())
	out := must(child.StdoutPipe())
	must(0, child.Start())
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "<nil>\n" {
		t.Errorf("the child said %q", line)
	}
	_, _ = child.Process.Kill(), child.Wait()
	if got := listing(filepath.Dir(path)); got != "report=old " {
		t.Errorf("the folder has %s", got)
	}
}

func TestOnlyAnErrorThatMayPassIsRetriedAndNotForLong(t *testing.T) {
	busy := errors.New("busy")
	for _, c := range []struct {
		fault         error
		faults, tries int
		want          error
	}{{busy, 0, 1, nil}, {busy, 3, 4, nil}, {busy, 1000, 10, busy}, {os.ErrNotExist, 3, 1, os.ErrNotExist}} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			err := retry(func(err error) bool { return errors.Is(err, busy) }, func() error {
				if tries++; tries <= c.faults {
					return c.fault
				}
				return nil
			})
			if !errors.Is(err, c.want) || tries != c.tries {
				t.Errorf("%+v: got %v after %d tries", c, err, tries)
			}
		})
	}
}
