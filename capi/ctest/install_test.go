//go:build linux

package ctest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/clib"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

const sanitized = "-O2 -fsanitize=address"

// project is a copy of examples/c outside the checkout, and a prefix to build it against.
type project struct{ dir, prefix string }

func newProject(t *testing.T, prefix string) project {
	t.Helper()
	p := project{t.TempDir(), prefix}
	must(t, os.CopyFS(p.dir, os.DirFS("../../examples/c")))
	return p
}

// shell finds the shared library only if the script says where. Mesa has leaks of its own.
func (p project) shell(t *testing.T, script string) string {
	t.Helper()
	env := []string{"PREFIX=" + p.prefix, "PKG_CONFIG_PATH=" + p.prefix + "/lib/pkgconfig", "ASAN_OPTIONS=detect_leaks=0", "PROJECT=" + p.dir}
	return run(t, env, "sh", "-ec", `cd "$PROJECT"; `+script)
}

func (p project) cmake(t *testing.T, example, settings string) string {
	t.Helper()
	return p.shell(t, `cmake -B build -D CMAKE_PREFIX_PATH="$PREFIX" `+settings+` >log; cmake --build build -j2 -t `+example+` >log; build/`+example)
}

func TestInstall(t *testing.T) {
	testenv.Heavy(t)
	clib.Prefix(t) // for go test's cache of results, and for Go's of packages
	stage := t.TempDir()
	run(t, nil, "make", "-C", testenv.Root(), "install", "DESTDIR="+stage, "PREFIX=/opt/resmgr", "VERSION=v0.0.0-test")
	p := newProject(t, filepath.Join(stage, "opt/resmgr"))
	want(t, p.shell(t, `"$PREFIX/bin/resmgr" version; pkg-config --modversion resmgr; ls "$(pkg-config --variable=vma_source resmgr)"`),
		`^resmgr v0\.0\.0-test`, `^0\.0\.0$`, `/share/resmgr/resmgr_vma\.cpp$`)
	if p.shell(t, `cat "$(pkg-config --variable=shader_dir resmgr)/resmgr.glsl"`) != read(t, "../../shaders/resmgr.glsl") {
		t.Error("the installed resmgr.glsl is not that of shaders/")
	}

	const compile, source = `cc -std=c99 -g -Wall -Wextra -Werror opengl.c `, "../../examples/c/opengl.c"
	run(t, nil, "cmake", "--version")
	for way, build := range map[string]func(*testing.T) string{
		"CMake": func(t *testing.T) string { return p.cmake(t, "opengl", "-D LIBRARY=resmgr::resmgr -D CMAKE_C_FLAGS=") },
		"CMake, static, ASan": func(t *testing.T) string {
			return p.cmake(t, "opengl", "-D LIBRARY=resmgr::static -D CMAKE_C_FLAGS='"+sanitized+"'")
		},
		"pkg-config, ASan": func(t *testing.T) string {
			return p.shell(t, compile+sanitized+` $(pkg-config --cflags --libs resmgr egl gl); LD_LIBRARY_PATH="$PREFIX/lib" ./a.out`)
		},
		"pkg-config, static": func(t *testing.T) string {
			return p.shell(t, compile+`$(pkg-config --cflags --static --libs resmgr | sed s/-lresmgr/-l:libresmgr.a/) -lEGL -lGL; ./a.out`)
		},
	} {
		t.Run(way, func(t *testing.T) {
			want(t, build(t), `red is 255`, `4\.0 MiB in 1 texture: shadow map$`, lineOf(t, source, "resmgr_new_texture("), lineOf(t, source, "// the leak"))
		})
	}
}

func TestVMAExampleOnAPrefix(t *testing.T) {
	const source = "../../examples/c/vma.cpp"
	header, moved := clib.VMA(t), t.TempDir()
	must(t, os.CopyFS(moved, os.DirFS(clib.Prefix(t))))
	p := newProject(t, moved)
	for way, build := range map[string]func(*testing.T) string{
		"CMake": func(t *testing.T) string { return p.cmake(t, "vma", "-D VMA_INCLUDE='"+header+"'") },
		"pkg-config, ASan": func(t *testing.T) string {
			return p.shell(t, `c++ -g -Wall -Wextra -Werror -fsanitize=address -isystem '`+header+`' vma.cpp "$(pkg-config --variable=vma_source resmgr)" `+
				`$(pkg-config --cflags --libs resmgr vulkan); LD_LIBRARY_PATH="$PREFIX/lib" ./a.out`)
		},
	} {
		t.Run(way, func(t *testing.T) {
			want(t, build(t), `1 leak\b`, `6\.0 MiB in 1 .*: terrain$`, `created at .*`+lineOf(t, source, "vmaCreateBuffer("), lineOf(t, source, "// the leak"))
		})
	}
}
