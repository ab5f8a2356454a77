package main

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func TestArchive(t *testing.T) {
	u := newUser(t, "make", "tar", "sha256sum", "man", "bash", "zsh", "fish")
	top := "resmgr-" + testVersion + "-linux-" + runtime.GOARCH
	u.in(testenv.Root()).run(0, "make", "dist", "VERSION="+testVersion, "TARGETS=linux/"+runtime.GOARCH, "DIST="+u.dir)
	u.want(u.run(0, "sha256sum", "--check", "--strict", "SHA256SUMS"), "^"+top+`\.tar\.gz: `)
	u.run(0, "tar", "-xzf", top+".tar.gz")
	prefix := u.path(top)
	u = u.with("PATH="+prefix+"/bin:"+os.Getenv("PATH"), "HOME="+u.dir, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "XDG_CACHE_HOME="+u.path("cache"))

	for name, test := range map[string]func(user, string){
		"main job":    func(u user, prefix string) { u.mainJob(prefix + "/bin/resmgr") },
		"libraries":   user.libraries,
		"OpenGL":      user.playsOnOpenGL,
		"no graphics": user.startsWithoutGraphics,
		"Draco":       user.decodesDraco,
		"C":           user.linksFromC,
		"run":         user.runWithoutCompiler,
		"man":         user.manPages,
		"completions": user.completions,
		"documents":   user.documents,
	} {
		t.Run(name, func(t *testing.T) { test(user{t, u.dir, u.env}, prefix) })
	}
}

// The program must start where no graphics library, libdraco or C++ runtime is installed.
func (u user) libraries(prefix string) {
	program, err := elf.Open(prefix + "/bin/resmgr")
	u.must(err)
	defer program.Close()
	needs, err := program.ImportedLibraries()
	u.must(err)
	u.want(strings.Join(needs, " "), `\A(?: ?(?:lib(?:c|m|dl|pthread|resolv)|ld-linux[\w-]*)\.so\.\d)+\z`)
}

func (u user) playsOnOpenGL(prefix string) {
	u.want(u.run(0, prefix+"/bin/resmgr", "demo", "--device", "opengl"), `^Played a generated scene on OpenGL`, `^1 leak, `)
}

// The dynamic loader gives up on a library at the first file of its name, so an empty one hides the system's.
func (u user) startsWithoutGraphics(prefix string) {
	hidden := u.TempDir()
	for _, name := range []string{"libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libOpenGL.so.0", "libvulkan.so.1", "libvulkan.so"} {
		u.must(os.WriteFile(filepath.Join(hidden, name), nil, 0o644))
	}
	u = u.with("LD_LIBRARY_PATH=" + hidden)
	u.want(u.run(0, prefix+"/bin/resmgr", "check", "scene/scene.gltf", "--profile", "steam-deck"), `^Verdict +fits`)
	u.want(u.run(2, prefix+"/bin/resmgr", "demo", "--device", "opengl"), `libEGL\.so\.1 cannot be loaded.*install libegl1`)
}

func (u user) decodesDraco(prefix string) {
	scene := filepath.Join(testenv.Root(), "loader", "draco", "testdata", "sheet.gltf")
	u.want(u.run(0, prefix+"/bin/resmgr", "check", scene, "--profile", "steam-deck", "--device", "vulkan", "--verify"), `and 1 buffer.*all match`)
}

func (u user) linksFromC(prefix string) {
	source := filepath.Join(testenv.Root(), "examples", "c", "opengl.c")
	u.run(0, "cmp", prefix+"/share/resmgr/resmgr.glsl", filepath.Join(testenv.Root(), "shaders", "resmgr.glsl"))
	for _, library := range []string{"libresmgr.so", "libresmgr.a"} {
		u.run(0, "gcc", "-g", "-I", prefix+"/include", "-o", "game", source, prefix+"/lib/"+library, "-lEGL", "-lGL")
		u.want(u.with("LD_LIBRARY_PATH="+prefix+"/lib").run(0, "./game"), `shadow map`, `opengl\.c:\d+`)
	}
}

func (u user) runWithoutCompiler(prefix string) {
	u.run(0, "gcc", "-g", "-pthread", "-o", "play", filepath.Join(testenv.Root(), "internal", "interpose", "testdata", "vkplay.c"), "-lvulkan")
	u.must(os.Symlink(prefix+"/bin/resmgr", u.path("link")))
	for _, resmgr := range []string{prefix + "/bin/resmgr", u.path("link")} {
		out := u.with("PATH=/nowhere", "CC=").run(1, resmgr, "run", "--fail-on", "leak", "--", "./play", "open", "leak", "close")
		u.want(out, `\d leaks`, `vkplay\.c:\d+`)
	}
}

// Each command and flag in the record of promises must be in a page, which man finds from PATH alone.
func (u user) manPages(string) {
	record, err := os.ReadFile(filepath.Join(testenv.Root(), "api", "cli.txt"))
	u.must(err)
	pages := map[string]string{}
	for _, m := range regexp.MustCompile(`(?m)^(resmgr(?: \w+)?) (--[\w-]+):`).FindAllStringSubmatch(string(record), -1) {
		name := strings.ReplaceAll(m[1], " ", "-")
		if name == "resmgr-help" {
			continue
		}
		if pages[name] == "" {
			pages[name] = u.with("MANPATH=", "MANWIDTH=100").run(0, "man", "--warnings=w", name)
			u.want(pages[name], `\A`+strings.ToUpper(name)+`\(1\)`, `^resmgr `+testVersion)
			if strings.Contains(pages[name], "troff:") {
				u.Errorf("%s has warnings:\n%s", name, pages[name])
			}
		}
		u.want(pages[name], `^ +(-\w, )?`+m[2]+`\b`)
	}
	u.want(pages["resmgr"], `resmgr-check\(1\)`)
}

func (u user) completions(prefix string) {
	u = u.with("XDG_DATA_DIRS="+prefix+"/share:/usr/share", "PREFIX="+prefix)
	u.want(u.run(0, "fish", "-c", `complete -C "resmgr check --profile steam"`), `^steam-deck`)
	u.want(u.run(0, "bash", "-c", `. /usr/share/bash-completion/bash_completion; _completion_loader resmgr
		COMP_LINE="resmgr check --profile steam" COMP_WORDS=(resmgr check --profile steam) COMP_CWORD=3
		COMP_POINT=${#COMP_LINE}
		__start_resmgr 2>/dev/null; echo "${COMPREPLY[@]}"`), `^steam-deck`)
	// Zsh completes only at a terminal, so its candidates are taken where the script hands them over.
	u.want(u.run(0, "zsh", "-fc", `fpath=($PREFIX/share/zsh/site-functions $fpath); autoload -U compinit; compinit -u -D
		_describe() { print -l $completions; }
		words=(resmgr check --profile steam) CURRENT=4
		$_comps[resmgr]`), `^steam-deck`)
}

func (u user) documents(prefix string) {
	for name, patterns := range map[string][]string{
		"doc/resmgr/LICENSE":             {`MIT`},
		"doc/resmgr/README.md":           {`^# resmgr`},
		"doc/resmgr/docs/install.md":     {`^# Install`},
		"doc/resmgr/THIRD-PARTY-NOTICES": {`The Go Authors`, `Sascha Willems`, `The Draco Authors`, `^libavif\n=`, `^github.com/spf13/cobra v.*\n=+\n\s*Apache License`, `compress v.*: zstd/internal/xxhash/LICENSE`},
		"systemd/user/resmgr.service":    {`^ExecStart=.*resmgr daemon`},
	} {
		text, err := os.ReadFile(filepath.Join(prefix, "share", name))
		u.must(err)
		u.want(string(text), patterns...)
	}
}

func TestPackingIsRepeatable(t *testing.T) {
	f := files{"bin/resmgr.exe": []byte("MZ"), "share/a": []byte("a"), "share/b": nil, "share/c": nil, "share/d": nil}
	for _, pack := range []func(string, files, time.Time) ([]byte, error){tarball, zipFile} {
		first, _ := pack("top", f, time.Unix(1e9, 0))
		for range 10 {
			if again, err := pack("top", f, time.Unix(1e9, 0)); err != nil || !bytes.Equal(first, again) {
				t.Fatalf("the same files gave another archive (%v)", err)
			}
		}
	}
}

func TestZipReadsBack(t *testing.T) {
	data, err := zipFile("top", files{"bin/resmgr.exe": []byte("MZ")}, time.Unix(1e9, 0))
	if err != nil {
		t.Fatal(err)
	}
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(r, "top/bin/resmgr.exe"); string(got) != "MZ" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("SOURCE_DATE_EPOCH", "noon")
	for _, c := range []struct{ version, target, want string }{
		{"v1", "plan9/386", "not one of the targets"},
		{"v1", "linux/arm64", "gcc, which is not on PATH"},
		{"", "darwin/arm64", "name the version"},
		{"../v1", "darwin/arm64", "part of file names"},
		{"v1", "darwin/arm64", "SOURCE_DATE_EPOCH"},
	} {
		if err := run(t.TempDir(), c.version, []string{c.target}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
