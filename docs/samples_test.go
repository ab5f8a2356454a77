//go:build linux && cgo

package docs

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// samplesHead has every package that a sample may name, each used once so that no sample need use it.
const samplesHead = `package samples

import (
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"testing"
	"time"

	"github.com/go-gl/gl/v3.3-core/gl"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/opengl"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/handles"
	"github.com/resmgr/resmgr/host"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report/view"
	"github.com/resmgr/resmgr/resmgrtest"
)

var _ = []any{errors.Is, fmt.Sprint, http.Get, runtime.GC, testing.Short, time.Now, gl.Init, resmgr.New, budget.Profiles, device.Upload,
	opengl.Open, vulkan.Open, handles.Adopt, host.TLSF, loader.New, pixel.RGBA8, view.Handler, resmgrtest.New}
`

// sampleTest makes a test of a block. Statements get the names of testdata/samples, and a check of each err that they set.
func sampleTest(b block) (string, error) {
	position := fmt.Sprintf("\n//line %v\n", b)
	if strings.HasPrefix(b.text, "func Test") {
		return position + b.text, nil
	}
	const head = "package p; func _() {"
	// The profiler's port may be another program's.
	text := strings.ReplaceAll(b.text, "localhost:6060", "localhost:0")
	file, err := parser.ParseFile(token.NewFileSet(), b.String(), head+text+"}", parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	added := additions(file)
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(added))) {
		offset := int(at-file.FileStart) - len(head)
		text = text[:offset] + added[at] + text[offset:]
	}
	name := strings.NewReplacer("/", "_", ".", "_", ":", "_", "-", "_").Replace(b.String())
	return fmt.Sprintf("\nfunc Test_%s(t *testing.T) { setUp(t); check(t, func() error {%s%s\nreturn nil }()) }\n", name, position, text), nil
}

// additions returns the statements that check each err and use each new name, by where they go. None adds a line.
func additions(file *ast.File) map[token.Pos]string {
	added := map[token.Pos]string{}
	use := func(at token.Pos, targets ...ast.Expr) {
		for _, target := range targets {
			switch id, ok := target.(*ast.Ident); {
			case !ok || id.Name == "_":
			case id.Name == "err":
				added[at] += "; check(t, err);"
			default:
				added[at] += "; _ = " + id.Name + ";"
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		var list []ast.Stmt
		switch n := node.(type) {
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		case *ast.RangeStmt:
			use(n.Body.Lbrace+1, n.Key, n.Value)
		}
		for _, statement := range list {
			if assignment, ok := statement.(*ast.AssignStmt); ok {
				use(assignment.End(), assignment.Lhs...)
			}
		}
		return true
	})
	return added
}

// buildSamples returns one test program of all the blocks. The repository is not written to.
func (r *rig) buildSamples(t *testing.T, blocks []block) (string, error) {
	t.Helper()
	source := samplesHead
	for _, b := range blocks {
		test, err := sampleTest(b)
		if err != nil {
			return "", err
		}
		source += test
	}
	dir, pkg := t.TempDir(), filepath.Join(testenv.Root(), "docs", "testdata", "samples")
	generated, overlay, program := filepath.Join(dir, "source"), filepath.Join(dir, "overlay"), filepath.Join(dir, "samples")
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(pkg, "blocks_test.go"): generated}})
	must(t, err)
	must(t, os.WriteFile(generated, []byte(source), 0o666))
	must(t, os.WriteFile(overlay, replace, 0o666))
	_, err = r.run(t, pkg, "go", "test", "-c", "-vet=off", "-ldflags=-w", "-tags=opengl", "-overlay", overlay, "-o", program)
	return program, err
}

func TestSamples(t *testing.T) {
	r := newRig(t)
	readFile(t, "docs/testdata/samples/scope_test.go") // for go test's cache of results
	var blocks []block
	for _, p := range readPages(t) {
		for _, b := range p.blocks {
			if b.is("go") {
				blocks = append(blocks, b)
			}
		}
	}
	failing := planted(t, "~~~go\nerr := m.Release(albedo)\nerr = m.Release(albedo)\n~~~")
	program, err := r.buildSamples(t, append(blocks, failing))
	must(t, err)
	dir := newProject(t)
	out, err := r.run(t, dir, program, "-test.v", "-test.skip=planted")
	must(t, err)
	if passed := strings.Count(out, "--- PASS: "); passed != len(blocks) {
		t.Errorf("%d of %d samples passed:\n%s", passed, len(blocks), out)
	}

	if out, err := r.run(t, dir, program, "-test.run=planted"); err == nil || !strings.Contains(out, "planted.md:3: ") {
		t.Errorf("a second release passed, or failed at another line:\n%s", out)
	}
	if _, err := r.buildSamples(t, []block{planted(t, "~~~go\nerr := m.Free(albedo)\n~~~")}); err == nil || !strings.Contains(err.Error(), "m.Free undefined") {
		t.Errorf("a call that does not exist gave: %v", err)
	}
}
