package main

import (
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/internal/interpose/ebitenwatch"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

func TestAGateOnGrowthWarnsOfAtlases(t *testing.T) {
	for _, c := range []struct {
		failOn, unchecked string
		warns             bool
	}{
		{"growing", ebitenwatch.Unchecked, true},
		{"growing", "something else", false},
		{"leak", ebitenwatch.Unchecked, false},
	} {
		s := &report.Snapshot{Frame: registry.GrowthFrames, Run: &report.Run{NotChecked: []report.Unchecked{{What: c.unchecked}}}}
		var said strings.Builder
		err := (&runFlags{failOn: []string{c.failOn}}).judge(&said, &interpose.Result{Report: s})
		if err != nil || strings.Contains(said.String(), "--fail-on budget") != c.warns {
			t.Errorf("%+v: got %v and %q", c, err, said.String())
		}
	}
}
