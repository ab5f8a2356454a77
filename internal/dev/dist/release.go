package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/resmgr/resmgr/internal/dev/clib"
	"github.com/resmgr/resmgr/internal/interpose/native"
)

const (
	command   = "./cmd/resmgr"
	docFolder = "share/doc/resmgr/"
)

// files is content by its path in an archive, which is laid out as a prefix such as /usr/local is.
type files map[string][]byte

// release is what all targets' archives have in common.
type release struct {
	version string
	date    time.Time
	files   files
}

func newRelease(version string) (r release, err error) {
	if version == "" {
		if version, err = output(nil, "git", "describe", "--tags", "--always", "--dirty", "--match", "v[0-9]*"); err != nil {
			return r, fmt.Errorf("outside a git checkout, name the version, as in `make dist VERSION=v1.0.0`: %w", err)
		}
	}
	if !regexp.MustCompile(`^[\w.+-]+$`).MatchString(version) {
		return r, fmt.Errorf("the version %q is part of file names, so it takes only letters, digits and . + - _", version)
	}
	r = release{version: version, files: files{}}
	if r.date, err = sourceDate(); err != nil {
		return r, err
	}
	for _, name := range []string{"README.md", "LICENSE", "docs"} {
		if err := r.files.addDocs(name); err != nil {
			return r, err
		}
	}
	return r, r.addGenerated()
}

// sourceDate is the time of every file, so that one commit always gives the same archives.
func sourceDate() (time.Time, error) {
	text := os.Getenv("SOURCE_DATE_EPOCH")
	if text == "" {
		var err error
		if text, err = output(nil, "git", "log", "-1", "--no-show-signature", "--format=%ct"); err != nil {
			return time.Now().UTC().Truncate(time.Second), nil //nolint:nilerr // there is no commit to go by
		}
	}
	seconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH must be a count of seconds: %w", err)
	}
	return time.Unix(seconds, 0).UTC(), nil
}

func (f files) add(name, source string) (err error) {
	f[name], err = os.ReadFile(source)
	return err
}

// addDocs adds a file, or a folder's pages and pictures.
func (f files) addDocs(top string) error {
	return fs.WalkDir(os.DirFS("."), top, func(name string, _ fs.DirEntry, err error) error {
		if ext := path.Ext(name); err != nil || name != "LICENSE" && ext != ".md" && ext != ".png" && ext != ".jpg" {
			return err
		}
		return f.add(docFolder+name, name)
	})
}

// addGenerated adds the man pages and completions: see cmd/resmgr/distfiles.go.
func (r release) addGenerated() error {
	text, err := output(nil, "go", "run", "-tags=distfiles", command, r.version, r.date.Format(time.DateOnly))
	if err != nil {
		return err
	}
	var generated map[string]string
	if err := json.Unmarshal([]byte(text), &generated); err != nil {
		return fmt.Errorf("reading the man pages: %w", err)
	}
	for name, content := range generated {
		r.files[name] = []byte(content)
	}
	return nil
}

// archive builds a target, and returns its archive's name and content.
func (r release) archive(t target) (name string, data []byte, err error) {
	work, err := os.MkdirTemp("", "resmgr-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(work)

	program, pack, ext := "bin/resmgr", tarball, ".tar.gz"
	if t.os == "windows" {
		program, pack, ext = "bin/resmgr.exe", zipFile, ".zip"
	}
	all, built := maps.Clone(r.files), filepath.Join(work, "resmgr")
	// The library comes first: the program can use what was compiled for it, but with cgo not the other way round.
	if t.cross != "" {
		library, err := clib.Build{Work: work, Version: r.version, OS: t.os, CC: t.compiler(), Env: t.env(), OpenGL: t.hasOpenGL()}.Files()
		if err != nil {
			return "", nil, err
		}
		maps.Copy(all, library)
	}
	link, err := t.linkFlags(work)
	if err != nil {
		return "", nil, err
	}
	if _, err := t.goTool("build", "-ldflags=-s -X main.release="+r.version+" "+link, "-o", built, command); err != nil {
		return "", nil, err
	}
	if err := all.add(program, built); err != nil {
		return "", nil, err
	}
	if all[docFolder+"THIRD-PARTY-NOTICES"], err = notices(t); err != nil {
		return "", nil, err
	}
	if err := all.add("share/resmgr/resmgr.glsl", "shaders/resmgr.glsl"); err != nil {
		return "", nil, err
	}
	if t.os == "linux" {
		if err := all.addLinux(t, work); err != nil {
			return "", nil, err
		}
	}
	top := strings.Join([]string{"resmgr", r.version, t.os, t.arch}, "-")
	data, err = pack(top, all, r.date)
	return top + ext, data, err
}

// addLinux adds the systemd unit, and the library of `resmgr run` where native.Find looks for it.
func (f files) addLinux(t target, work string) error {
	if err := os.Setenv("CC", t.compiler()); err != nil {
		return err
	}
	name := native.Name(t.arch)
	if err := native.Build(context.Background(), filepath.Join(work, name)); err != nil {
		return err
	}
	if err := f.add("lib/resmgr/"+name, filepath.Join(work, name)); err != nil {
		return err
	}
	return f.add("share/systemd/user/resmgr.service", "packaging/resmgr.service")
}
