package whole

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A child writes a megabyte, and is killed or runs out of room on the way.
func TestFailedWriteLeavesWhatWasThere(t *testing.T) {
	if how, path, ok := strings.Cut(os.Getenv("WHOLE_TEST_CHILD"), " "); ok {
		if how == "full" {
			must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: 4096}))
		}
		fmt.Print(Write(path, 0o666, func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 1<<20)) // Commit must notice
			if how == "killed" {
				must(0, syscall.Kill(os.Getpid(), syscall.SIGKILL))
			}
			return nil
		}))
		os.Exit(3)
	}
	for _, how := range []string{"full", "killed"} {
		for _, name := range []string{"old", "new"} {
			dir := t.TempDir()
			path := filepath.Join(dir, name)
			must(0, put(filepath.Join(dir, "old"), "before"))
			cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), "WHOLE_TEST_CHILD="+how+" "+path, "GORACE=atexit_sleep_ms=0")
			out, err := cmd.Output()
			if want := map[string]string{"full": "write " + path + ": file too large"}[how]; err == nil || string(out) != want {
				t.Errorf("%s, %s: %v, %q", how, name, err, out)
			}
			if got := listing(dir); got != "old=before " {
				t.Errorf("%s, %s: the folder holds %s", how, name, got)
			}
		}
	}
}

func TestWritersErrorLeavesWhatWasThere(t *testing.T) {
	dir := t.TempDir()
	must(0, put(filepath.Join(dir, "a"), "before"))
	err := Write(filepath.Join(dir, "a"), 0o666, func(w io.Writer) error {
		must(w.Write(make([]byte, 1<<20)))
		return io.ErrNoProgress
	})
	if got := listing(dir); !errors.Is(err, io.ErrNoProgress) || got != "a=before " {
		t.Errorf("%v; the folder holds %s", err, got)
	}
}

func TestLinksAndModesStay(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	link, file := filepath.Join(dir, "link"), filepath.Join(other, strings.Repeat("n", 255))
	must(0, os.Symlink(must(filepath.Rel(dir, file)), link))
	must(0, put(link, "first")) // it dangles
	must(0, os.Chmod(file, 0o640))
	must(0, put(link, "second"))
	if got := string(must(os.ReadFile(file))); got != "second" || must(os.Stat(file)).Mode() != 0o640 || must(os.Lstat(link)).Mode()&fs.ModeSymlink == 0 {
		t.Errorf("%q, %v, %v", got, must(os.Stat(file)).Mode(), must(os.Lstat(link)).Mode())
	}
}

func TestPipesAndDescriptorsAreWrittenThrough(t *testing.T) {
	dir := t.TempDir()
	fifo := filepath.Join(dir, "fifo")
	must(0, syscall.Mkfifo(fifo, 0o600))
	read := make(chan []byte)
	go func() { read <- must(os.ReadFile(fifo)) }()
	must(0, put(fifo, "piped"))
	if got := <-read; string(got) != "piped" {
		t.Errorf("the pipe gave %q", got)
	}

	// This is what /dev/stdout is under `>> log`.
	log := must(os.Create(filepath.Join(dir, "log")))
	defer log.Close()
	must(log.WriteString("earlier, "))
	must(0, os.Symlink(fmt.Sprint("/dev/fd/", log.Fd()), filepath.Join(dir, "stdout")))
	must(0, put(filepath.Join(dir, "stdout"), "later"))
	if got := must(io.ReadAll(io.NewSectionReader(log, 0, 100))); string(got) != "earlier, later" {
		t.Errorf("the descriptor's file holds %q", got)
	}
}

func TestBadPathsFailAtOnceByName(t *testing.T) {
	dir := t.TempDir()
	must(0, os.Symlink("loop", filepath.Join(dir, "loop")))
	for path, want := range map[string]error{"": fs.ErrNotExist, dir: syscall.EISDIR, dir + "/no/a": fs.ErrNotExist, dir + "/no/": fs.ErrNotExist, dir + "/loop": syscall.ELOOP} {
		if _, err := Create(path, 0o666); !errors.Is(err, want) || !strings.HasPrefix(err.Error(), "open "+path+": ") {
			t.Errorf("%q: got %v, want %v", path, err, want)
		}
	}
}
