// Package api has the records of what is promised, and the tests of the module's shape.
package api

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// source is a package as its files have it, whatever their build constraints.
type source struct {
	dir     string
	command bool
	imports map[string]bool // by label
	files   []string
	tests   []*ast.File
}

// label shortens an import path of this module as the documents do.
func label(path string) string {
	if path == apirecord.Module {
		return "resmgr"
	}
	return strings.TrimPrefix(path, apirecord.Module+"/")
}

// readTree returns the packages that have more than tests, by label. As it reads
// every file, go test's cache of results notices a change to any.
func readTree(t *testing.T) map[string]*source {
	t.Helper()
	root, tree := apirecord.Root(t), map[string]*source{}
	err := filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		if e.IsDir() {
			if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil || e.Name() == "testdata" || strings.ContainsAny(e.Name()[:1], "._") {
				return fs.SkipDir
			}
		}
		if e.IsDir() || filepath.Ext(path) != ".go" {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		dir := filepath.Dir(path)
		name := label(apirecord.Module + filepath.ToSlash(strings.TrimPrefix(dir, root)))
		if tree[name] == nil {
			tree[name] = &source{dir: dir, command: true, imports: map[string]bool{}}
		}
		tree[name].add(e.Name(), file)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, s := range tree {
		if len(s.files) == 0 {
			delete(tree, name)
		}
	}
	return tree
}

func (s *source) add(name string, file *ast.File) {
	if strings.HasSuffix(name, "_test.go") {
		s.tests = append(s.tests, file)
		return
	}
	s.files, s.command = append(s.files, name), s.command && file.Name.Name == "main"
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		s.imports[label(path)] = true
	}
}

// public returns the packages that users can import.
func public(t *testing.T) map[string]*source {
	t.Helper()
	tree := readTree(t)
	for name, s := range tree {
		if s.command || apirecord.Internal(name) {
			delete(tree, name)
		}
	}
	return tree
}

type listed struct {
	ImportPath, Export string
	Standard           bool
	CgoFiles           []string
}

// goList describes packages and all that they import.
func goList(t *testing.T, env []string, args ...string) (all []listed) {
	t.Helper()
	testenv.Program(t, "go")
	var complaint bytes.Buffer
	cmd := exec.Command("go", append([]string{"list", "-deps"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = apirecord.Root(t), append(os.Environ(), env...), &complaint
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &complaint)
	}
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var p listed
		if err := dec.Decode(&p); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}
