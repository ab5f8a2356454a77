// Package native carries the C source of the Vulkan layer and the GL shim, which are one library, and builds it.
package native

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

//go:embed c
var embedded embed.FS

// Prefix begins the name of the library's file.
const Prefix = "libresmgr-interpose"

// nodelete: the Vulkan loader closes its layers with each instance. Bsymbolic: the library's own calls must reach its own hooks.
// now: gl_entry.c reads a TLS descriptor, which an older glibc would fill in only at its first call.
var flags = []string{
	"-std=gnu11", "-O2", "-fPIC", "-shared", "-fvisibility=hidden", "-fasynchronous-unwind-tables", "-pthread",
	"-Wl,-z,nodelete", "-Wl,-z,now", "-Wl,-Bsymbolic",
}

// Name returns the file name of the library for a Go architecture. It changes with the source.
func Name(arch string) string {
	sum := sha256.New()
	fmt.Fprintln(sum, flags)
	for _, path := range sources("c/*") {
		data, _ := embedded.ReadFile(path) // it has just been listed
		fmt.Fprintln(sum, path, len(data))
		sum.Write(data)
	}
	return fmt.Sprintf("%s-%s-%x.so", Prefix, arch, sum.Sum(nil)[:6])
}

func sources(pattern string) []string {
	paths, _ := fs.Glob(embedded, pattern) // the patterns are fixed
	return paths
}

// Find returns the library's path: one that came with the program, in ../lib/resmgr, or else one in the
// user's cache, which it builds if need be. Without a cache that can be written, it builds one in the folder spare.
func Find(ctx context.Context, spare string) (string, error) {
	name := Name(runtime.GOARCH)
	if self, err := os.Executable(); err == nil {
		if path := filepath.Join(filepath.Dir(self), "..", "lib", "resmgr", name); exists(path) {
			return path, nil
		}
	}
	if cache, err := os.UserCacheDir(); err == nil {
		if path := filepath.Join(cache, "resmgr", name); exists(path) {
			return path, nil
		} else if err := Build(ctx, path); !errors.Is(err, errNoFolder) {
			return path, err
		}
	}
	path := filepath.Join(spare, name)
	return path, Build(ctx, path)
}

var errNoFolder = errors.New("there is nowhere to build the interposers")

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// compiler returns the words of $CC, or else the first usual compiler on PATH.
func compiler() ([]string, error) {
	const advice = "install gcc or clang with libc's headers, set CC, or use the release archive, which has them prebuilt"
	if words := strings.Fields(os.Getenv("CC")); len(words) > 0 {
		if _, err := exec.LookPath(words[0]); err != nil {
			return nil, fmt.Errorf("the interposers need a C compiler once, and CC names %q, which was not found: %s", words[0], advice)
		}
		return words, nil
	}
	for _, name := range []string{"cc", "gcc", "clang"} {
		if _, err := exec.LookPath(name); err == nil {
			return []string{name}, nil
		}
	}
	return nil, errors.New("the interposers need a C compiler once, and there is none on PATH: " + advice)
}

// Build compiles the library, with any extra flags. The file appears whole or not at all, so builds may run side by side.
func Build(ctx context.Context, path string, extra ...string) error {
	cc, err := compiler()
	if err != nil {
		return err
	}
	work, err := unpack(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("%w: %w", errNoFolder, err)
	}
	defer os.RemoveAll(work)
	cmd := exec.CommandContext(ctx, cc[0], slices.Concat(cc[1:], flags, extra, []string{"-o", "built"}, sources("c/*.c"), []string{"-ldl"})...)
	cmd.Dir = work
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the interposers with %s, which needs libc's headers: %w\n%s", cc[0], err, bytes.TrimSpace(out))
	}
	return os.Rename(filepath.Join(work, "built"), path)
}

// unpack writes the source to a new folder inside another.
func unpack(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(parent, "build-")
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(work, embedded); err != nil {
		return "", errors.Join(err, os.RemoveAll(work))
	}
	return work, nil
}
