package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// mutate returns the content of the mutant's file, with the bug in it.
func (m *mutant) mutate(root string) ([]byte, error) {
	source, err := os.ReadFile(filepath.Join(root, m.file))
	if err != nil {
		return nil, err
	}
	if n := bytes.Count(source, []byte(m.old)); n != 1 {
		return nil, fmt.Errorf("%q stands %d times in %s, not once", m.old, n, m.file)
	}
	return bytes.Replace(source, []byte(m.old), []byte(m.new), 1), nil
}

// try returns a test that fails with the bug and passes without it, or "" if there is none.
func (m *mutant) try(root string) (caughtBy string, err error) {
	dir, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	overlay, err := m.writeOverlay(root, dir)
	if err != nil {
		return "", err
	}
	// The short tests catch most bugs, in a fraction of the time.
	for _, length := range []string{"-short=true", "-short=false"} {
		for _, pkg := range m.packages {
			test, err := firstFailure(root, pkg, length, "-overlay="+overlay)
			if err != nil {
				return "", err
			}
			if test == "" {
				continue
			}
			again, err := firstFailure(root, pkg, length, "-run=^"+test+"$")
			if again != "" {
				err = fmt.Errorf("%s fails without the bug too", test)
			}
			return test + " in " + pkg, err
		}
	}
	return "", nil
}

// writeOverlay makes, in dir, the file for the go command's -overlay.
func (m *mutant) writeOverlay(root, dir string) (string, error) {
	source, err := m.mutate(root)
	if err != nil {
		return "", err
	}
	original, err := filepath.Abs(filepath.Join(root, m.file))
	if err != nil {
		return "", err
	}
	mutated, overlay := filepath.Join(dir, filepath.Base(m.file)), filepath.Join(dir, "overlay.json")
	list, _ := json.Marshal(map[string]map[string]string{"Replace": {original: mutated}}) // plain data cannot fail
	return overlay, errors.Join(os.WriteFile(mutated, source, 0o600), os.WriteFile(overlay, list, 0o600))
}

// firstFailure runs a package's tests, and returns the first that fails, hangs or
// crashes. A failure that is no test's, such as the compiler's, is an error.
func firstFailure(root, pkg string, flags ...string) (string, error) {
	cmd := exec.Command("go", append([]string{"test", pkg, "-json", "-failfast", "-vet=off", "-tags=opengl"}, flags...)...)
	var complaints strings.Builder
	cmd.Dir, cmd.Stderr = root, &complaints
	out, failure := cmd.Output()
	if failure == nil {
		return "", nil
	}
	var running []string
	for events := json.NewDecoder(bytes.NewReader(out)); ; {
		var e struct{ Action, Test, Output string }
		if err := events.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", fmt.Errorf("reading the output of go test: %w", err)
		}
		switch {
		case e.Action == "build-output":
			complaints.WriteString(e.Output)
		case e.Test == "" || strings.Contains(e.Test, "/"):
		case e.Action == "fail":
			return e.Test, nil
		case e.Action == "run", e.Action == "cont":
			running = append(running, e.Test)
		case e.Action == "pass", e.Action == "skip", e.Action == "pause":
			running = slices.DeleteFunc(running, func(t string) bool { return t == e.Test })
		}
	}
	if len(running) > 0 {
		return running[0], nil
	}
	return "", fmt.Errorf("the tests of %s did not build or start: %w\n%s", pkg, failure, strings.TrimSpace(complaints.String()))
}
