package realdriver

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// library compiles the C in a subfolder of this package, and returns the shared library's path.
// The result is kept under build/, named for its sources, so all test processes share it.
func library(folder string, flags ...string) (string, error) {
	files, err := filepath.Glob(filepath.Join(testenv.Root(), "internal", "dev", "realdriver", folder, "*.[ch]"))
	if err != nil {
		return "", err
	}
	args := []string{"-O1", "-g", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-pthread"}
	hash := sha256.New()
	fmt.Fprintln(hash, args, flags)
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		hash.Write(source)
		if filepath.Ext(file) == ".c" {
			args = append(args, file)
		}
	}
	path := filepath.Join(testenv.Root(), "build", "realdriver", fmt.Sprintf("%s-%x.so", folder, hash.Sum(nil)[:8]))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	// Another process may be building the same library, and must never load half of one.
	work, err := os.MkdirTemp(filepath.Dir(path), "building")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	built := filepath.Join(work, "library.so")
	if out, err := exec.Command("cc", slices.Concat(args, flags, []string{"-ldl", "-o", built})...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling %s: %w\n%s", folder, err, out)
	}
	return path, os.Rename(built, path)
}
