package report_test

import (
	"encoding/json"
	"testing"

	"github.com/resmgr/resmgr/report"
)

func TestEachBasisHasItsWordInJSONAndItsLine(t *testing.T) {
	for _, c := range []struct {
		word  string
		basis report.SizeBasis
		line  string
	}{
		{"driver", report.FromDriver, "from the driver itself: RADV"},
		{"measured", report.Measured, "modelled on RADV; may be off by 2.5%"},
		{"unverified", report.Unverified, "an unverified estimate; may be off by 2.5%"},
	} {
		var s report.Sizes
		err := json.Unmarshal([]byte(`{"basis": "`+c.word+`", "driver": "RADV", "margin": 0.025}`), &s)
		if err != nil || s.Basis != c.basis || s.String() != c.line {
			t.Errorf("%s gives %q and %q: %v", c.word, s.Basis, s.String(), err)
		}
	}
}
