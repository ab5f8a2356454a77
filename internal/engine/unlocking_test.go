package engine

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

const internalPath = "github.com/resmgr/resmgr/internal/"

// effect is the first thing that a function does with the lock.
type effect int

const (
	ignoresLock effect = iota
	takesLock          // so its caller does not hold it
	mayUnlock
)

// primitives are the functions whose effects are given: those of other packages, and those whose job is to end a call.
var primitives = map[string]effect{
	"(*memory/lock.Lock).Lock":             takesLock,
	"(*memory/lock.Lock).TryLock":          takesLock,
	"(*memory/lock.Lock).Unlock":           mayUnlock,
	"(*engine.Engine).unlock":              mayUnlock,
	"(*engine.Engine).leaveRender":         mayUnlock,
	"(*engine.Engine).endCreate":           mayUnlock,
	"(*engine.Engine).unlockAndEndOrphans": mayUnlock,
	"(*sync.Cond).Wait":                    mayUnlock,
	"(*daemon/client.Client).Join":         mayUnlock,
	"(*daemon/client.Client).Wait":         mayUnlock,
	"(*daemon/client.Client).End":          mayUnlock,
}

// function is a declaration, with the types of its package.
type function struct {
	*ast.FuncDecl
	info *types.Info
}

func nameOf(object types.Object) string {
	if f, ok := object.(*types.Func); ok {
		return strings.ReplaceAll(f.Origin().FullName(), internalPath, "")
	}
	return ""
}

// functionsOf type-checks the packages of the engine and of memory, and returns their functions by name.
func functionsOf(t *testing.T, fset *token.FileSet) map[string]function {
	testenv.Program(t, "go")
	const format = "{{.ImportPath}}\t{{.Export}}\t{{.DepOnly}}\t{{.Dir}}\t{{join .GoFiles \"\\t\"}}"
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", format, "./...", "../memory/...").Output()
	if err != nil {
		t.Fatal("go list:", err)
	}
	exports, functions := map[string]string{}, map[string]function{}
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })}
	for line := range strings.Lines(string(listing)) { // a package comes after those that it imports
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		path, onlyImported, dir := fields[0], fields[2] == "true", fields[3]
		exports[path] = fields[1]
		if onlyImported {
			continue
		}
		var files []*ast.File
		for _, name := range fields[4:] {
			file, err := parser.ParseFile(fset, filepath.Join(dir, name), nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
		if _, err := config.Check(path, fset, files, info); err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			for _, decl := range file.Decls {
				if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
					functions[nameOf(info.Defs[f.Name])] = function{f, info}
				}
			}
		}
	}
	return functions
}

// effectOf reads a body from the top, and returns its effect and the callee that gives it that.
// To name a function, or to write one out, counts as calling it.
func (f function) effectOf(body ast.Node, known map[string]effect) (found effect, cause string) {
	ast.Inspect(body, func(node ast.Node) bool {
		if found != ignoresLock {
			return false
		}
		switch node := node.(type) {
		case *ast.GoStmt: // another goroutine does not have the lock
			return false
		case *ast.FuncLit:
			if inner, callee := f.effectOf(node.Body, known); inner == mayUnlock {
				found, cause = inner, callee
			}
			return false
		case *ast.Ident:
			cause = nameOf(f.info.Uses[node])
			found = known[cause]
		}
		return true
	})
	return found, cause
}

// This is the rule of "The lock" in doc.go.
func TestFunctionsThatMayUnlockSaySo(t *testing.T) {
	testenv.Heavy(t)
	fset := token.NewFileSet()
	functions := functionsOf(t, fset)
	known, causes := map[string]effect{}, map[string]string{}
	for name, given := range primitives {
		known[name] = given
		delete(functions, name)
	}
	for changed := true; changed; {
		changed = false
		for name, f := range functions {
			before := known[name]
			known[name], causes[name] = f.effectOf(f.Body, known)
			changed = changed || known[name] != before
		}
	}

	count := 0
	for name, f := range functions {
		firstLine, _, _ := strings.Cut(f.Doc.Text(), "\n")
		does, says := known[name] == mayUnlock, strings.Contains(firstLine, "It may unlock")
		switch {
		case does && !says:
			t.Errorf("%v: %s may unlock through %s, and the first line of its comment does not say so", fset.Position(f.Pos()), f.Name, causes[name])
		case says && !does:
			t.Errorf("%v: %s says that it may unlock, and cannot", fset.Position(f.Pos()), f.Name)
		case does:
			count++
		}
	}
	t.Logf("%d of %d functions may unlock", count, len(functions))
}
