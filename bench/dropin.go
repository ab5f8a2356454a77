//go:build vma

package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/resmgr/resmgr/internal/dev/clib"
)

// dropIn builds libresmgr and the C++ program in dropin/, and runs that. A call from a C program's own thread is what is timed, so Go cannot drive it.
func dropIn(table io.Writer) error {
	work, err := filepath.Abs(filepath.Join("build", "bench-dropin"))
	if err != nil {
		return err
	}
	files, err := clib.Build{Work: work}.Files()
	if err != nil {
		return err
	}
	if err := clib.Install(work, files); err != nil {
		return err
	}
	program := filepath.Join(work, "duel")
	compile := append(strings.Fields(cmp.Or(os.Getenv("CXX"), "g++")), "-O2", "-DNDEBUG", "-pthread", "-I", os.Getenv("VMA_INCLUDE"), "-I", work+"/include", "-o", program,
		"bench/dropin/main.cpp", "bench/dropin/real.cpp", work+"/share/resmgr/resmgr_vma.cpp", "-L", work+"/lib", "-Wl,-rpath,"+work+"/lib", "-lresmgr", "-lvulkan")
	for _, words := range [][]string{compile, {program}} {
		cmd := exec.Command(words[0], words[1:]...)
		// A daemon's lease, a profile or a trace from the environment would change what is measured.
		cmd.Env = append(os.Environ(), "RESMGR_SOCKET=", "RESMGR_PROFILE=", "RESMGR_TRACE=")
		cmd.Stdout, cmd.Stderr = table, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", words[0], err)
		}
	}
	return nil
}
