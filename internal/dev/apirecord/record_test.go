package apirecord

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const released = `package p

import "m/internal/in"

const Max = 4

type Kind uint8

const (
	A Kind = iota
	B
)

func (k Kind) String() string { return "" }

var ErrGone error

type Desc struct {
	Name string ` + "`json:\"name\"`" + `
	Size uint64
	On   func(n int)
}

type Key struct{ Index int; inner }

type inner struct{ Depth int }

func (*inner) Close() error { return nil }

type Reader interface{ Read(p []byte) int }

type Sealed interface{ sealed(); Name() string }

type Table[T any] struct{ values []T }

func (t *Table[T]) Get(i int) (v T) { return }

func New(name string, more ...int) (d *Desc, done <-chan bool) { return }

type Device in.Opaque
`

type importer func(string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

func compile(t *testing.T, path, source string) *types.Package {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	config := types.Config{Importer: importer(func(path string) (*types.Package, error) {
		return compile(t, path, "package in; type Opaque struct{ n int }; type Open struct{ n, Flag int }"), nil
	})}
	pkg, err := config.Check(path, fset, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func changed(t *testing.T, from, to string) ([]string, error) {
	t.Helper()
	if !strings.Contains(released, from) {
		t.Fatalf("the source has no %q", from)
	}
	return Symbols("p", compile(t, "m/p", strings.Replace(released, from, to, 1)))
}

// recorded returns the path and content of a record of the released source.
func recorded(t *testing.T) (path, content string) {
	t.Helper()
	lines, err := changed(t, "", "")
	if err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(t.TempDir(), "go.txt")
	if err := reconcile(path, lines, addLines); err != nil {
		t.Fatal(err)
	}
	return path, read(t, path)
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestBreaksAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ from, to, blamed string }{
		"function removed":        {"func New", "func make1", "New"},
		"variable removed":        {"var ErrGone", "var errGone", "ErrGone"},
		"field removed":           {"Size uint64", "", "Desc.Size"},
		"method removed":          {") Get", ") get", "Table.Get"},
		"promoted field removed":  {"Depth int", "depth int", "Key.Depth"},
		"promoted field shadowed": {"Index int;", "Index int; Depth string;", "Key.Depth"},
		"promoted method removed": {") Close", ") close", "Key.Close"},
		"sealed method removed":   {"; Name() string", "", "Sealed.Name"},
		"parameter changed":       {"name string", "name []byte", "New"},
		"no longer variadic":      {"...int", "[]int", "New"},
		"result changed":          {"<-chan", "chan<-", "New"},
		"field's type changed":    {"Size uint64", "Size int", "Desc.Size"},
		"callback changed":        {"func(n int)", "func(n int) error", "Desc.On"},
		"tag changed":             {`"name"`, `"title"`, "Desc.Name"},
		"variable's type changed": {"ErrGone error", "ErrGone string", "ErrGone"},
		"constant changed":        {"Max = 4", "Max = 5", "Max"},
		"constant typed":          {"Max = 4", "Max int = 4", "Max"},
		"constant made variable":  {"const Max", "var Max", "Max"},
		"constant slipped in":     {"\tB\n", "\tC\n\tB\n", "B"},
		"underlying type changed": {"Kind uint8", "Kind uint16", "Kind"},
		"receiver made a pointer": {"(k Kind)", "(k *Kind)", "Kind.String"},
		"constraint narrowed":     {"T any", "T comparable", "Table"},
		"interface grown":         {"byte) int", "byte) int; Close()", "Reader"},
		"interface sealed":        {"byte) int", "byte) int; seal()", "Reader"},
		"no longer comparable":    {"Depth int", "Depth int; cache []int", "Key"},
	} {
		t.Run(name, func(t *testing.T) {
			path, before := recorded(t)
			lines, _ := changed(t, c.from, c.to)
			for _, how := range []mode{readOnly, addLines} {
				if err := reconcile(path, lines, how); err == nil || !strings.Contains(err.Error(), "\n- p."+c.blamed+": ") {
					t.Errorf("mode %d: got %v, want a break of %s", how, err, c.blamed)
				}
			}
			if read(t, path) != before {
				t.Error("the record was changed")
			}
			if err := reconcile(path, lines, rewrite); err != nil || reconcile(path, lines, readOnly) != nil {
				t.Errorf("a rewrite did not accept it: %v", err)
			}
		})
	}
}

func TestAdditionsAreRecordedOnRequest(t *testing.T) {
	for name, c := range map[string]struct{ from, to string }{
		"function":               {"const Max", "func Old() {}\nconst Max"},
		"constant":               {"\tB\n", "\tB\n\tC\n"},
		"field":                  {"Size uint64", "Size, Align uint64"},
		"method":                 {"const Max", "func (Key) Valid() {}\nconst Max"},
		"sealed method":          {"sealed();", "sealed(); Size() int;"},
		"internal type's fields": {"in.Opaque", "in.Open"},
	} {
		t.Run(name, func(t *testing.T) {
			path, before := recorded(t)
			lines, _ := changed(t, c.from, c.to)
			if err := reconcile(path, lines, readOnly); err == nil || !strings.Contains(err.Error(), "make api") || read(t, path) != before {
				t.Errorf("before it is recorded: %v", err)
			}
			if err := reconcile(path, lines, addLines); err != nil || reconcile(path, lines, readOnly) != nil {
				t.Errorf("once it is recorded: %v", err)
			}
			if lost := without(strings.Split(before, "\n"), strings.Split(read(t, path), "\n")); len(lost) > 0 {
				t.Errorf("the record lost %q", lost)
			}
		})
	}
}

func TestWhatUsersCannotSeeMayChange(t *testing.T) {
	for from, to := range map[string]string{
		"name string":                 "title string",
		"func(n int)":                 "func(int)",
		"values []T":                  "values map[int]T",
		"*Table[T]) Get(i int) (v T)": "*Table[V]) Get(i int) (v V)",
		"sealed();":                   "seal(); other();",
	} {
		path, before := recorded(t)
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(before, "\n", "\r\n")), 0o644); err != nil {
			t.Fatal(err)
		}
		lines, _ := changed(t, from, to)
		if err := reconcile(path, lines, readOnly); err != nil {
			t.Errorf("%s to %s: %v", from, to, err)
		}
	}
}

func TestHiddenTypesAreRefused(t *testing.T) {
	for declaration, want := range map[string]string{
		"func F(*in.Opaque) {}":                "in.Opaque",
		"func F() (t Table[inner]) { return }": "inner",
		"type F func(map[int]inner)":           "inner",
		"type F struct{ G []in.Opaque }":       "in.Opaque",
		"type F = in.Opaque":                   "in.Opaque",
		"var F inner":                          "inner",
	} {
		if _, err := changed(t, "const Max", declaration+"\nconst Max"); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v", declaration, err)
		}
	}
}
