package check

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/report"
)

func TestNamesStayText(t *testing.T) {
	const name = "a`|<b>]]>&\"\n# @all\x1b\xff"
	table := NewTable([]*Level{{Name: name}}, TableOptions{Top: 1, WarnAt: 50})
	table.Add([]*report.Snapshot{{
		Profile: name, Sizes: &report.Sizes{Basis: report.Measured, Driver: name}, Failed: []string{name},
		Budgets:   []report.Budget{{Name: name, Category: true, Limit: 1, Peak: 2}, {Name: name, Category: true, Limit: 3, Peak: 2}},
		Resources: []report.Resource{{Name: name, Bytes: 2}}, Unread: []report.Unread{{Path: name, Kind: "FBX"}},
	}})
	table.Faults = []string{name}

	var markdown, junit strings.Builder
	must(t, table.WriteMarkdown(&markdown))
	for line := range strings.Lines(markdown.String()) {
		if strings.HasPrefix(line, "    ") {
			continue
		}
		for i, span := range strings.Split(line, "`") {
			if inCode := i%2 == 1; inCode && strings.ContainsAny(span, "|\n") || !inCode && strings.ContainsAny(span, "<#@") {
				t.Errorf("a name is markup in %q", line)
			}
		}
	}

	must(t, table.WriteJUnit(&junit))
	var read struct {
		Suites []junitSuite `xml:"testsuite"`
	}
	must(t, xml.Unmarshal([]byte(junit.String()), &read))
	const shown = "a`|<b>]]>&\"" + `\n# @all\x1b\xff`
	if c := read.Suites[0].Cases[0]; c.Name != shown || c.Class != shown || strings.Count(c.Error.Details, shown) != 4 {
		t.Errorf("got %+v, with %+v", c, c.Error)
	}
}
