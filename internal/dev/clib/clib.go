// Package clib builds libresmgr and all that is installed with it: for `make install`, for the release archives and for tests.
package clib

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Build says what to build. Only Work is needed.
type Build struct {
	Root    string // the repository; the default is the current folder
	Work    string // a folder for what is made on the way; if it is kept, the next build is quicker
	Version string
	OS      string   // the default is this machine's
	CC      string   // the default is $CC, or gcc
	Env     []string // more for the go command, such as GOARCH
	OpenGL  bool
}

// HasOpenGL reports whether this machine has the headers that Build.OpenGL needs.
func HasOpenGL() bool {
	return runtime.GOOS == "windows" || exec.Command("pkg-config", "--exists", "gl").Run() == nil
}

// Files builds both libraries, and returns the content of each file by its path in a prefix.
func (b Build) Files() (map[string][]byte, error) {
	b.OS, b.CC = cmp.Or(b.OS, runtime.GOOS), cmp.Or(b.CC, os.Getenv("CC"), "gcc")
	link, libs := b.linkLinux, "-pthread -ldl"
	switch b.OS {
	case "linux":
	case "windows":
		link, libs = b.linkWindows, "-lopengl32 -lgdi32 -lwinmm -lws2_32 -lntdll"
	default:
		return nil, fmt.Errorf("libresmgr is built for Linux and Windows, not for %s", b.OS)
	}
	if err := os.MkdirAll(b.Work, 0o755); err != nil {
		return nil, err
	}
	// One archive serves both libraries, since Go's code in it is position-independent.
	archive := filepath.Join(b.Work, "go.a")
	// C programs keep small integers in a void*, and by default Go's runtime aborts when it meets one.
	flags := "-ldflags=-w -X runtime.godebugDefault=invalidptr=0 -X main.release=" + b.Version
	compile := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-buildmode=c-archive", b.tags(), flags, "-o", archive, "./capi")
	compile.Dir, compile.Env = b.Root, append(append(os.Environ(), b.Env...), "CGO_ENABLED=1", "CC="+b.CC)
	if err := run(compile); err != nil {
		return nil, err
	}
	exports, err := b.exports()
	if err != nil {
		return nil, err
	}
	sources, err := link(exports, strings.Fields(libs))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name, source := range sources {
		if files[name], err = os.ReadFile(filepath.Join(b.Work, source)); err != nil {
			return nil, err
		}
	}
	return files, b.addSources(files, libs)
}

func (b Build) tags() string {
	if b.OpenGL {
		return "-tags=opengl"
	}
	return "-tags="
}

func (b Build) addSources(files map[string][]byte, libs string) error {
	number := cmp.Or(regexp.MustCompile(`^\d+(\.\d+)+`).FindString(strings.TrimPrefix(b.Version, "v")), "0.0.0")
	fill := strings.NewReplacer("@VERSION@", number, "@LIBS@", libs)
	for name, source := range map[string]string{
		"include/resmgr.h":                             "capi/resmgr.h",
		"share/resmgr/resmgr.glsl":                     "shaders/resmgr.glsl",
		"lib/pkgconfig/resmgr.pc":                      "packaging/resmgr.pc",
		"lib/cmake/resmgr/resmgr-config.cmake":         "packaging/cmake/resmgr-config.cmake",
		"lib/cmake/resmgr/resmgr-config-version.cmake": "packaging/cmake/resmgr-config-version.cmake",
	} {
		text, err := os.ReadFile(filepath.Join(b.Root, source))
		if err != nil {
			return err
		}
		files[name] = []byte(fill.Replace(string(text)))
	}
	var err error
	files["share/resmgr/resmgr_vma.cpp"], err = joined(filepath.Join(b.Root, "capi", "resmgr_vma.cpp"))
	return err
}

// joined returns a source file with the text of each file that it includes in quotes, so that a program needs only the one.
func joined(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	text = bytes.TrimLeft(bytes.TrimPrefix(text, []byte("//go:build ignore")), "\r\n")
	whole := regexp.MustCompile(`(?m)^#include ".*"`).ReplaceAllFunc(text, func(line []byte) []byte {
		part, partErr := os.ReadFile(filepath.Join(filepath.Dir(path), strings.Split(string(line), `"`)[1]))
		err = cmp.Or(err, partErr)
		return part
	})
	return whole, err
}

// exports lists the functions of resmgr.h, and those for the drop-in. The drivers have others whose names start alike.
func (b Build) exports() (names []string, err error) {
	header, err := os.ReadFile(filepath.Join(b.Root, "capi", "resmgr.h"))
	if err != nil {
		return nil, err
	}
	symbols, err := exec.Command(b.tool("nm"), "--defined-only", "--extern-only", filepath.Join(b.Work, "go.a")).Output()
	if err != nil {
		return nil, fmt.Errorf("listing the library's symbols: %w", err)
	}
	for _, match := range regexp.MustCompile(` T (resmgr_\w+)`).FindAllStringSubmatch(string(symbols), -1) {
		if name := match[1]; strings.HasPrefix(name, "resmgr_vma_") || bytes.Contains(header, []byte(name+"(")) {
			names = append(names, name)
		}
	}
	return names, nil
}

// linkLinux joins the archive's objects into one, in which all but resmgr's own names can be made local.
// Its constructors get a priority, since a call from one of the program's would else wait for ever for Go's to run.
// Go's runtime cannot be unloaded, so the shared library says that it must stay.
func (b Build) linkLinux(exports, libs []string) (map[string]string, error) {
	if err := os.WriteFile(filepath.Join(b.Work, "exports"), []byte(strings.Join(exports, "\n")+"\n"), 0o644); err != nil {
		return nil, err
	}
	edit := []string{b.tool("objcopy"), "--strip-debug", "--keep-global-symbols=exports", "--rename-section=.init_array=.init_array.00102"}
	if strings.HasPrefix(b.ask("-dumpmachine"), "aarch64") {
		// Go's code comes first, and lacks the symbols that tell code from data. Unless one of those begins the section, GNU ld
		// reads past its end in search of a Cortex-A53 erratum, and may crash. As data, Go's code is left as it is.
		edit = append(edit, "--add-symbol=$d=.text:0,local")
	}
	return map[string]string{"lib/libresmgr.a": "static.a", "lib/libresmgr.so": "shared.so"}, b.steps(
		b.cc("-r", "-nostdlib", "-o", "resmgr.o", "-Wl,-d,--whole-archive", "go.a"),
		append(edit, "resmgr.o"),
		[]string{b.tool("ar"), "rcsD", "static.a", "resmgr.o"},
		append(b.cc("-shared", "-s", "-static-libgcc", "-o", "shared.so", "resmgr.o",
			"-Wl,-soname,libresmgr.so,-z,nodelete,-z,defs,-z,noexecstack,-Bsymbolic,--exclude-libs,ALL"), libs...),
	)
}

// linkWindows lists the DLL's exports in a file, from which Microsoft's tools can also make an import library.
func (b Build) linkWindows(exports, libs []string) (map[string]string, error) {
	definition := "LIBRARY resmgr.dll\nEXPORTS\n" + strings.Join(exports, "\n") + "\n"
	if err := os.WriteFile(filepath.Join(b.Work, "resmgr.def"), []byte(definition), 0o644); err != nil {
		return nil, err
	}
	made := map[string]string{"lib/libresmgr.a": "static.a", "bin/resmgr.dll": "resmgr.dll", "lib/libresmgr.dll.a": "import.a", "lib/resmgr.def": "resmgr.def"}
	// Cgo marks each of Go's exports for export from a DLL, in the section .drectve.
	return made, b.steps(
		[]string{b.tool("objcopy"), "--enable-deterministic-archives", "--strip-debug", "--remove-section=.drectve", "go.a", "static.a"},
		append(b.cc("-shared", "-s", "-static", "-o", "resmgr.dll", "resmgr.def",
			"-Wl,--no-insert-timestamp,--out-implib,import.a,--whole-archive", "static.a", "-Wl,--no-whole-archive"), libs...),
	)
}

func (b Build) cc(args ...string) []string { return append(strings.Fields(b.CC), args...) }

// ask returns what the compiler prints for a flag, or nothing if it fails.
func (b Build) ask(flag string) string {
	words := b.cc(flag)
	answer, _ := exec.Command(words[0], words[1:]...).Output()
	return string(bytes.TrimSpace(answer))
}

// tool returns one of the binutils that go with the compiler.
func (b Build) tool(name string) string { return cmp.Or(b.ask("-print-prog-name="+name), name) }

func (b Build) steps(steps ...[]string) error {
	for _, words := range steps {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = b.Work
		if err := run(cmd); err != nil {
			return err
		}
	}
	return nil
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(out))
	}
	return nil
}

// Install writes files into a prefix. Each takes the place of the old one, which a running program may have mapped.
func Install(prefix string, files map[string][]byte) error {
	for name, content := range files {
		path, mode := filepath.Join(prefix, name), fs.FileMode(0o644)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
			continue
		}
		if strings.HasPrefix(name, "bin/") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path+".new", content, mode); err != nil {
			return err
		}
		if err := os.Rename(path+".new", path); err != nil {
			return err
		}
	}
	return nil
}
