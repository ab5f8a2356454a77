package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/dev/clib"
)

// target is a platform that has an archive.
type target struct {
	os, arch string
	cross    string // the C compiler to use from another platform; none means no cgo
}

var targets = []target{
	{os: "linux", arch: "amd64", cross: "x86_64-linux-gnu-gcc"},
	{os: "linux", arch: "arm64", cross: "aarch64-linux-gnu-gcc"},
	{os: "windows", arch: "amd64", cross: "x86_64-w64-mingw32-gcc"},
	{os: "darwin", arch: "amd64"},
	{os: "darwin", arch: "arm64"},
}

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) compiler() string {
	if t.cross != "" && t.os == runtime.GOOS && t.arch == runtime.GOARCH {
		return "gcc"
	}
	return t.cross
}

func (t target) devices() string {
	switch {
	case t.hasOpenGL():
		return "Vulkan, OpenGL and the simulator"
	case t.cross != "":
		return "Vulkan and the simulator"
	}
	return "the simulator only, as it has no cgo"
}

// hasOpenGL needs only headers on Linux, and those of this machine serve every architecture.
func (t target) hasOpenGL() bool {
	return t.os == "windows" || t.os == "linux" && clib.HasOpenGL()
}

// cxx is the C++ compiler that goes with compiler.
func (t target) cxx() string { return strings.TrimSuffix(t.compiler(), "gcc") + "g++" }

// libdraco returns the path of the target's static library, or nothing if this machine lacks it.
func (t target) libdraco() string {
	if t.os != "linux" {
		return ""
	}
	// The compiler prints the bare name of a file that it does not find.
	if path, err := output(nil, t.cxx(), "-print-file-name=libdraco.a"); err == nil && filepath.IsAbs(path) {
		return path
	}
	return ""
}

// tags are those of the target's program. With nodynamic, it never looks for the system's libavif.
func (t target) tags() []string {
	tags := []string{"nodynamic"}
	if t.hasOpenGL() {
		tags = append(tags, "opengl")
	}
	if t.libdraco() != "" {
		tags = append(tags, "draco")
	}
	return tags
}

// linkFlags let the program start where libGL, libdraco and the C++ runtime are not installed. The
// linker looks in work first. There it finds a libGL with nothing in it, and only the static libdraco.
func (t target) linkFlags(work string) (string, error) {
	if t.os != "linux" {
		return "", nil
	}
	if !t.hasOpenGL() {
		log.Printf("%s: OpenGL is left out, since pkg-config does not find its headers", t)
	}
	if library := t.libdraco(); library == "" {
		log.Printf("%s: Draco is left out, since %s finds no libdraco.a", t, t.cxx())
	} else if err := os.Symlink(library, filepath.Join(work, "libdraco.a")); err != nil {
		return "", err
	}
	flags := fmt.Sprintf(`-extldflags '-static-libstdc++ -static-libgcc "-L%s"'`, work)
	return flags, os.WriteFile(filepath.Join(work, "libGL.a"), []byte("!<arch>\n"), 0o644)
}

func (t target) env() []string {
	env := []string{"GOOS=" + t.os, "GOARCH=" + t.arch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0"}
	if t.cross != "" {
		env = append(env, "CGO_ENABLED=1", "CC="+t.compiler(), "CXX="+t.cxx())
	}
	if t.os == "windows" {
		// go-gl includes windows.h for this macro alone, and with that header gcc takes minutes over cgo's probes.
		env = append(env, "CGO_CPPFLAGS=-DAPIENTRY=__stdcall")
	}
	return env
}

// goTool runs a command of the go tool for the target.
func (t target) goTool(command string, args ...string) (string, error) {
	flags := []string{"go", command, "-trimpath", "-buildvcs=false", "-tags=" + strings.Join(t.tags(), ",")}
	if t.os == "linux" {
		flags = append(flags, "-buildmode=pie") // as the library is, so that the two share what is compiled
	}
	return output(t.env(), append(flags, args...)...)
}

func (t target) buildable() error {
	if t.cross == "" {
		return nil
	}
	if _, err := exec.LookPath(t.compiler()); err != nil {
		return fmt.Errorf("%s needs %s, which is not on PATH; `sh scripts/setup.sh cross` installs it on Debian", t, t.compiler())
	}
	return nil
}

// choose returns the named targets or, with no names, all that can be built here.
func choose(names []string) (chosen []target, err error) {
	for _, name := range names {
		if !slices.ContainsFunc(targets, func(t target) bool { return t.String() == name }) {
			return nil, fmt.Errorf("%q is not one of the targets %v", name, targets)
		}
	}
	for _, t := range targets {
		if len(names) > 0 && !slices.Contains(names, t.String()) {
			continue
		}
		switch err := t.buildable(); {
		case err == nil:
			chosen = append(chosen, t)
		case len(names) > 0:
			return nil, err
		default:
			log.Printf("left out: %v", err)
		}
	}
	return chosen, nil
}
