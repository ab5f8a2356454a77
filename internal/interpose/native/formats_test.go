//go:build linux

package native

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

func TestTheLayersFormatsMatchPixels(t *testing.T) {
	if _, err := exec.LookPath("gcc"); err != nil {
		testenv.Missing(t, "gcc", err)
	}
	var c strings.Builder
	c.WriteString(`#include <stdio.h>
#include "c/vkformats.c"
static void want(uint32_t format, uint32_t width, uint32_t height, uint32_t bytes) {
	struct rm_block b = rm_format_block(format);
	if (b.bytes != bytes || (bytes && (b.width != width || b.height != height))) printf("format %u: %ux%u in %u bytes\n", format, b.width, b.height, b.bytes);
}
int main(void) {
`)
	for _, first := range []pixel.Format{0, 1000066000, 1000340000, 1000470000} {
		for f := first; f < first+200; f++ {
			width, height, bytes := f.Block()
			if f.HasDepth() && f.HasStencil() {
				bytes = 0
			}
			if f.Valid() {
				fmt.Fprintf(&c, "want(%d, %d, %d, %d);\n", f, width, height, bytes)
			}
		}
	}
	program := filepath.Join(t.TempDir(), "formats")
	compile := exec.Command("gcc", "-I.", "-o", program, "-xc", "-")
	compile.Stdin = strings.NewReader(c.String() + "}\n")
	quietly := func(cmd *exec.Cmd) {
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	quietly(compile)
	if err := testenv.Startable(program); err != nil {
		t.Fatal(err)
	}
	quietly(exec.Command(program))
}
