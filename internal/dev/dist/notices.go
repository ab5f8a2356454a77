package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^(LICEN[CS]E|COPYING|NOTICE|PATENTS)(\.txt|\.md)?$`)

// These are where Debian keeps the terms of the C runtime that a Windows build contains, and those of libdraco.
const (
	mingwNotice   = "/usr/share/doc/mingw-w64-common/copyright"
	dracoNotice   = "/usr/share/doc/libdraco-dev/copyright"
	apacheLicence = "/usr/share/common-licenses/Apache-2.0"
)

// avifModule embeds two libraries, whose terms lie outside its package's folder.
const avifModule = "github.com/gen2brain/avif"

// notices returns the licences of all that is linked into a target's program and library.
func notices(t target) ([]byte, error) {
	paths, err := licences(t)
	if err != nil {
		return nil, err
	}
	paths["Data from the Vulkan Hardware Database"] = "packaging/data-notice.txt"
	if t.libdraco() != "" {
		paths["Google's Draco"], paths["Google's Draco: the licence in full"] = dracoNotice, apacheLicence
	}
	if t.os == "windows" {
		if _, err := os.Stat(mingwNotice); err != nil {
			log.Printf("%s: add the MinGW-w64 runtime's licence before you publish this archive: %v", t, err)
		} else {
			paths["The MinGW-w64 runtime"] = mingwNotice
		}
	}
	out := bytes.NewBufferString("resmgr contains the following work of others.\n")
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		text, err := os.ReadFile(paths[title])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(out, "\n%s\n%s\n\n%s\n", title, strings.Repeat("=", len(title)), bytes.TrimSpace(text))
	}
	return out.Bytes(), nil
}

// licences returns the files for Go and for each linked package, by title. A
// package may have terms of its own, in any folder up to its module's.
func licences(t target) (map[string]string, error) {
	goroot, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	paths := map[string]string{"Go's runtime and standard library": filepath.Join(goroot, "LICENSE")}
	args := []string{"-deps", "-json=Dir,Module", command}
	if t.cross != "" {
		args = append(args, "./capi")
	}
	list, err := t.goTool("list", args...)
	if err != nil {
		return nil, err
	}
	for dec := json.NewDecoder(strings.NewReader(list)); dec.More(); {
		var p struct {
			Dir    string
			Module *struct {
				Path, Version, Dir string
				Main               bool
			}
		}
		if err := dec.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module == nil || p.Module.Main {
			continue
		}
		found := false
		for dir := p.Dir; len(dir) >= len(p.Module.Dir); dir = filepath.Dir(dir) {
			entries, err := os.ReadDir(dir)
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				if path := filepath.Join(dir, e.Name()); noticeName.MatchString(e.Name()) {
					title := fmt.Sprintf("%s %s: %s", p.Module.Path, p.Module.Version, filepath.ToSlash(path[len(p.Module.Dir)+1:]))
					paths[title], found = path, true
				}
			}
		}
		if p.Module.Path == avifModule {
			paths["libavif"] = filepath.Join(p.Module.Dir, "lib", "LICENSE.libavif")
			paths["libaom"] = filepath.Join(p.Module.Dir, "lib", "LICENSE.aom")
		}
		if !found {
			return nil, fmt.Errorf("%s is linked, but has no licence file", p.Module.Path)
		}
	}
	return paths, nil
}
