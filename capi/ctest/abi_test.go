//go:build linux

package ctest

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
	"github.com/resmgr/resmgr/internal/dev/clib"
)

// declared returns the header's functions, and the parameters of each.
func declared(t *testing.T) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	for _, m := range regexp.MustCompile(`(?m)^(?:resmgr_result |void |const char \*)(resmgr_\w+)\((.*)\);`).FindAllStringSubmatch(read(t, "../resmgr.h"), -1) {
		all[m[1]] = strings.Split(m[2], ", ")
	}
	return all
}

// abi describes the header as the compiler sees it, one promise on each line.
func abi(t *testing.T) (lines []string) {
	t.Helper()
	source := "#include \"resmgr.h\"\n"
	for name := range declared(t) {
		source += fmt.Sprintf("__typeof__(%s) *use_%s;\n", name, name)
	}
	object := filepath.Join(t.TempDir(), "abi.o")
	run(t, nil, "gcc", "-g", "-fno-eliminate-unused-debug-types", "-I..", "-c", write(t, "abi.c", source), "-o", object)
	file, err := elf.Open(object)
	must(t, err)
	defer file.Close()
	data, err := file.DWARF()
	must(t, err)
	for r := data.Reader(); ; {
		e, err := r.Next()
		must(t, err)
		if e == nil {
			return lines
		}
		name, _ := e.Val(dwarf.AttrName).(string)
		if e.Tag == dwarf.TagEnumerator && strings.HasPrefix(name, "RESMGR_") {
			lines = append(lines, fmt.Sprintf("%s = %d", name, e.Val(dwarf.AttrConstValue)))
		}
		if name, isFunction := strings.CutPrefix(name, "use_"); strings.HasPrefix(name, "resmgr_") && (isFunction || e.Tag == dwarf.TagTypedef) {
			typ, err := data.Type(e.Val(dwarf.AttrType).(dwarf.Offset))
			must(t, err)
			if isFunction {
				typ = typ.(*dwarf.PtrType).Type
			}
			lines = append(lines, describe(t, name, typ)...)
		}
	}
}

// describe leaves out a struct's size, which may grow.
func describe(t *testing.T, name string, typ dwarf.Type) (lines []string) {
	t.Helper()
	s, isStruct := typ.(*dwarf.StructType)
	if !isStruct {
		return []string{fmt.Sprintf("%s: %v", name, typ)}
	}
	if s.Field[0].Name != "struct_size" {
		lines = append(lines, fmt.Sprintf("%s: %d bytes", name, s.ByteSize))
	}
	var end int64
	for _, f := range s.Field {
		lines = append(lines, fmt.Sprintf("%s.%s: %v at %d", name, f.Name, f.Type, f.ByteOffset))
		end += f.Type.Size()
	}
	if end != s.ByteSize {
		t.Errorf("%s has padding, which need not be zero, and so could never become a field", name)
	}
	return lines
}

func TestRecordOfC(t *testing.T) { apirecord.Check(t, "c.txt", abi(t)) }

// The library passes these numbers on as they are.
func TestConstantsAreThoseOfGo(t *testing.T) {
	inC := map[string]bool{}
	for _, line := range abi(t) {
		inC[strings.ReplaceAll(line, "_", "")] = true
	}
	prefixes := map[string]string{"Format": "FORMAT", "Usage": "USAGE", "State": "STATE", "Access": "ACCESS", "Strategy": "STRATEGY", "HandleType": "HANDLE"}
	found := map[string]bool{}
	for _, m := range regexp.MustCompile(`(?m)^(?:pixel|resmgr|device)\.(\w+): const (?:\w+\.)?(\w+) = (\d+)$`).FindAllStringSubmatch(read(t, "../../api/go.txt"), -1) {
		if prefix := prefixes[m[2]]; prefix != "" {
			found[m[2]] = true
			if !inC["RESMGR"+prefix+strings.ToUpper(m[1])+" = "+m[3]] {
				t.Errorf("resmgr.h lacks %s", m[0])
			}
		}
	}
	if len(found) != len(prefixes) {
		t.Errorf("api/go.txt has constants only of %v", found)
	}
}

func TestOnlyOurNamesAreExported(t *testing.T) {
	want := slices.Sorted(maps.Keys(declared(t)))
	for library, table := range map[string]string{"libresmgr.so": "--dynamic", "libresmgr.a": "--extern-only"} {
		got := strings.Fields(run(t, nil, "nm", "--defined-only", "--format=just-symbols", table, clib.Prefix(t)+"/lib/"+library))
		got = slices.DeleteFunc(got, func(name string) bool { return strings.HasPrefix(name, "resmgr_vma_") })
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s exports %v, not %v", library, got, want)
		}
	}
}

func TestTheLibraryNeedsOnlyLibc(t *testing.T) {
	library, err := elf.Open(clib.Prefix(t) + "/lib/libresmgr.so")
	must(t, err)
	defer library.Close()
	needs, err := library.ImportedLibraries()
	must(t, err)
	want(t, strings.Join(needs, " "), `\A(?: ?(?:lib(?:c|dl|pthread)|ld-linux[\w-]*)\.so\.\d)+\z`)
}

// A build does not make warnings errors, since a newer compiler may have more.
func TestNoWarnings(t *testing.T) {
	strict := []string{"-Wall", "-Wextra", "-Werror", "-O2", "-c", "-o", filepath.Join(t.TempDir(), "out.o"), "-I.."}
	user := write(t, "user.c", "#include <resmgr.h>\nresmgr_options options;\n")
	run(t, nil, append([]string{"gcc", "-std=c99", "-pedantic", "-Wconversion", "-Wshadow", user}, strict...)...)
	run(t, nil, append([]string{"g++", "-std=c++11", "-pedantic", "-xc++", user}, strict...)...)

	generated := filepath.Dir(write(t, "_cgo_export.h", read(t, clib.Prefix(t)+"/../go.h")))
	for _, file := range []string{"entry.c", "error.c", "signals_linux.c", "unwind_linux.c", "unwind_other.c"} {
		run(t, nil, append([]string{"gcc", "-I", generated, "../" + file}, strict...)...)
	}
}

func TestEveryFunctionIsCalled(t *testing.T) {
	files, err := filepath.Glob("testdata/*.c")
	must(t, err)
	var sources string
	for _, file := range files {
		sources += read(t, file)
	}
	for name := range declared(t) {
		if !strings.Contains(sources, name+"(") {
			t.Errorf("no test calls %s", name)
		}
	}
}
