//go:build linux

// Package ctest tests libresmgr as its users meet it: installed, and from C and C++.
package ctest

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/clib"
)

func TestOnlyOurNamesAreExported(t *testing.T) {
	for library, table := range map[string]string{"libresmgr.so": "--dynamic", "libresmgr.a": "--extern-only"} {
		out, err := exec.Command("nm", "--defined-only", "--format=just-symbols", table, clib.Prefix(t)+"/lib/"+library).Output()
		if err != nil || !strings.Contains(string(out), "resmgr_last_error\n") {
			t.Fatalf("%s: %v\n%s", library, err, out)
		}
		for name := range strings.FieldsSeq(string(out)) {
			if !strings.HasPrefix(name, "resmgr_") {
				t.Errorf("%s exports %s", library, name)
			}
		}
	}
}
