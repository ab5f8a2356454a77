package shaders_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/shaders"
)

func Example() {
	stages, _ := fs.Glob(shaders.Files(), "scene.*.spv")
	fmt.Println(stages)
	// Output: [scene.frag.spv scene.vert.spv]
}

func TestSPIRVWasBuiltFromTheSource(t *testing.T) {
	read := func(name string) string {
		content, err := fs.ReadFile(shaders.Files(), name)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	// Git may have changed the line ends of the source, or of the copy that was compiled.
	unix := strings.NewReplacer("\r\n", "\n")
	stages, err := fs.Glob(shaders.Files(), "*.spv")
	if len(stages) == 0 {
		t.Fatal("there is no SPIR-V:", err)
	}
	for _, stage := range stages {
		name, _, _ := strings.Cut(stage, ".")
		module, source := read(stage), read(name+".glsl")
		if !strings.HasPrefix(module, "\x03\x02\x23\x07") || len(module)%4 != 0 {
			t.Errorf("%s is not a SPIR-V module", stage)
		}
		if !strings.Contains(unix.Replace(module), unix.Replace(source)+"\x00") {
			t.Errorf("%s is stale: run `go generate ./shaders`", stage)
		}
		if strings.HasSuffix(stage, ".frag.spv") && strings.Contains(source, `#include "resmgr.glsl"`) && !strings.Contains(unix.Replace(module), unix.Replace(shaders.Include)) {
			t.Errorf("%s has a stale resmgr.glsl: run `go generate ./shaders`", stage)
		}
	}
}
