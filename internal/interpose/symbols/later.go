package symbols

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// ResolveLater gives lines to the calls that had none when these programs ran. Each of paths is a debug file, an
// unstripped copy or a folder of such, and must have the build ID of something that ran. After an error nothing has changed.
func ResolveLater(paths []string, runs ...*report.Snapshot) error {
	var files Files
	defer files.Close()
	var modules []report.Module
	for _, s := range runs {
		if s.Run != nil {
			modules = append(modules, s.Run.Modules...)
		}
	}
	byID := map[string]*object{}
	for _, path := range paths {
		if err := files.findBuilds(path, modules, byID); err != nil {
			return err
		}
	}
	for _, s := range runs {
		if s.Run == nil || len(byID) == 0 {
			continue
		}
		byPath := map[string]*object{}
		for _, m := range s.Run.Modules {
			if _, rebuilt := byPath[m.Path]; rebuilt { // during the run, so a call may be in either
				byPath[m.Path] = nil
			} else {
				byPath[m.Path] = byID[m.BuildID]
			}
		}
		eachStack(reflect.ValueOf(s), func(stack []report.Frame) []report.Frame { return resolveAgain(stack, byPath) })
	}
	return nil
}

// findBuilds adds to byID the files at or under root that describe one of modules. That there is none is an error.
func (f *Files) findBuilds(root string, modules []report.Module, byID map[string]*object) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return f.addBuild(root, modules, byID)
	}
	found := false
	// The slash has a link to a folder followed.
	err = filepath.WalkDir(root+"/", func(path string, _ fs.DirEntry, err error) error {
		found = err == nil && f.addBuild(path, modules, byID) == nil || found
		return err
	})
	if err == nil && !found {
		return fmt.Errorf("%s has no debug file of this build: %s", root, needed(modules))
	}
	return err
}

func (f *Files) addBuild(path string, modules []report.Module, byID map[string]*object) error {
	file := f.openELF(path)
	if file == nil {
		return fmt.Errorf("%s is not a debug file: it cannot be read as ELF", path)
	}
	o := &object{}
	switch o.read(f, file, file); {
	case o.buildID == "":
		return fmt.Errorf("%s has no build ID, so nothing shows that it is of this build: link with -Wl,--build-id, and run again", path)
	case !slices.ContainsFunc(modules, func(m report.Module) bool { return m.BuildID == o.buildID }):
		return fmt.Errorf("%s is of another build, %s: %s", path, o.buildID, needed(modules))
	case !file.hasDWARF():
		return fmt.Errorf("%s is of this build, but has no debug information: give the copy that was built with -g and not stripped", path)
	}
	byID[o.buildID] = o
	return nil
}

func needed(modules []report.Module) string {
	const most = 8
	var all []string
	for _, m := range modules {
		if build := text.Escape(m.Path + " (" + m.BuildID + ")"); !slices.Contains(all, build) {
			all = append(all, build)
		}
	}
	if len(all) == 0 {
		return "no call lacks its line, except in files with no build ID"
	}
	if len(all) > most {
		all = append(all[:most], "more")
	}
	return "calls lack their lines in " + strings.Join(all, ", ")
}

// resolveAgain returns the stack with the lines that these objects know, less the wrappers that their names now give away.
func resolveAgain(stack []report.Frame, byPath map[string]*object) []report.Frame {
	var (
		calls    []Call
		resolved bool
	)
	for i, frame := range stack {
		path, addr, ok := splitOffset(frame)
		switch o := byPath[path]; {
		case !ok || o == nil:
			calls = append(calls, Call{Frame: frame, Module: path})
		case i == 0 || stack[i-1].File != frame.File || stack[i-1].Func == frame.Func: // else one address, whose inlined calls were named
			calls, resolved = o.appendCalls(calls, path, addr), true
		}
	}
	if !resolved {
		return stack
	}
	sites := make([]site, len(calls))
	for i := range sites {
		sites[i] = site{ret: uint64(i), module: &module{role: roleOf(calls[i].Module)}}
	}
	var frames []report.Frame
	for _, c := range trim(sites, func(into []Call, s site) []Call { return append(into, calls[s.ret]) }, nil) {
		frames = append(frames, c.Frame)
	}
	return frames
}

// splitOffset takes apart the File of a call that has no line.
func splitOffset(f report.Frame) (path string, addr uint64, ok bool) {
	i := strings.LastIndex(f.File, "+0x")
	if i < 0 || f.Line != 0 {
		return "", 0, false
	}
	addr, err := strconv.ParseUint(f.File[i+1:], 0, 64)
	return f.File[:i], addr, err == nil
}

// eachStack replaces every stack that v leads to. It goes by type, so that it misses none that reports may gain.
func eachStack(v reflect.Value, replace func([]report.Frame) []report.Frame) {
	switch kind := v.Kind(); {
	case v.IsZero():
	case v.Type() == reflect.TypeFor[[]report.Frame]() && v.CanSet():
		stack, _ := reflect.TypeAssert[[]report.Frame](v)
		v.Set(reflect.ValueOf(replace(stack)))
	case kind == reflect.Pointer:
		eachStack(v.Elem(), replace)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			eachStack(v.Field(i), replace)
		}
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := range v.Len() {
			eachStack(v.Index(i), replace)
		}
	}
}
