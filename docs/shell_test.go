//go:build linux && cgo

package docs

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// daemonPort is the manual's, which something else on the machine may have.
const daemonPort = "9470"

// shell runs a script in a project's folder, after testdata/prelude.sh.
func (r *rig) shell(t *testing.T, dir, script string) (string, error) {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	script = strings.ReplaceAll(script, daemonPort, strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	return r.run(t, dir, "bash", "-c", readFile(t, "docs/testdata/prelude.sh")+script)
}

func (b block) needsShell() bool { return b.is("sh") || b.marker == outputOf || b.marker == inputOf }

func (r *rig) runBlock(t *testing.T, dir string, b block) error {
	t.Helper()
	script := b.argument + "\n"
	switch {
	case b.is("sh"):
		script += b.text
	case b.marker == inputOf:
		must(t, os.WriteFile(filepath.Join(dir, "block"), []byte(b.text), 0o666))
		script = "BLOCK=block\n" + script
	}
	out, err := r.shell(t, dir, script)
	if err != nil || b.marker != outputOf {
		return err
	}
	shown := regexp.MustCompile(`(?m)^` + strings.ReplaceAll(regexp.QuoteMeta(b.text), "…", ".*"))
	if !shown.MatchString(out) {
		return fmt.Errorf("the output is:\n%s", out)
	}
	return nil
}

// TestCommands runs each page's blocks in order, in a folder for that page.
func TestCommands(t *testing.T) {
	r := newRig(t)
	for _, program := range []string{"bash", "curl", "jq", "vkcube", "vulkaninfo"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, program, err)
		}
	}
	_, err := r.shell(t, r.home, "go install ./cmd/resmgr ./docs/testdata/game")
	must(t, err)
	start := func(t *testing.T) string {
		dir := newProject(t)
		_, err := r.shell(t, dir, `ln -s "$GOBIN/game" game; RESMGR_REPORT=main.json ./game; RESMGR_REPORT=branch.json ./game`)
		must(t, err)
		return dir
	}

	for _, p := range readPages(t) {
		t.Run(filepath.Base(p.name), func(t *testing.T) {
			dir := ""
			for _, b := range p.blocks {
				if !b.needsShell() {
					continue
				}
				if dir == "" {
					dir = start(t)
				}
				if err := r.runBlock(t, dir, b); err != nil {
					t.Errorf("%v: %v", b, err)
				}
			}
		})
	}

	t.Run("planted", func(t *testing.T) {
		dir := start(t)
		for text, want := range map[string]string{
			"~~~sh\nresmgr check ui --profil switch\ntrue\n~~~":                      "--profil",
			"~~~sh\nresmgr check gone --format json | jq .fits\n~~~":                 "gone",
			"~~~sh\nresmgr daemon --listn 1\n~~~":                                    "--listn",
			"~~~sh\ngo run ./examples/gone\n~~~":                                     "gone",
			"<!-- output of: resmgr profiles -->\n~~~\nswitch … Sega\n~~~":           "the output is",
			"<!-- input of: resmgr profiles ./$BLOCK -->\n~~~\nextends = 'ps9'\n~~~": "ps9",
		} {
			if err := r.runBlock(t, dir, planted(t, text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q, for:\n%s", err, want, text)
			}
		}
	})
}
