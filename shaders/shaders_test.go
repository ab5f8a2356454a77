package shaders

import (
	"strings"
	"testing"
)

func TestSPIRVWasBuiltFromTheSource(t *testing.T) {
	// Git may have changed the line ends of the source, or of the copy that was compiled.
	unix := strings.NewReplacer("\r\n", "\n")
	for stage, s := range map[string]struct{ module, source string }{
		"vertex": {VertexSPIRV, source}, "fragment": {FragmentSPIRV, source}, "compute": {AccumulateSPIRV, AccumulateGLSL},
	} {
		module, source := s.module, s.source
		if !strings.HasPrefix(module, "\x03\x02\x23\x07") || len(module)%4 != 0 {
			t.Errorf("the %s stage is not a SPIR-V module", stage)
		}
		if !strings.Contains(unix.Replace(module), unix.Replace(source)+"\x00") {
			t.Errorf("the %s stage is stale: run `go generate ./shaders`", stage)
		}
	}
}
