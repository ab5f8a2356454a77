package check

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
)

// markdownSpecials are all that can end a code span or the cell around it. Readers
// of Markdown disagree on backslashes there, so these are spelled out as control characters are.
var markdownSpecials = strings.NewReplacer("`", `\x60`, "|", `\x7c`)

// code keeps a line from being read as markup, a link or a mention.
func code(line string) string { return "`" + markdownSpecials.Replace(line) + "`" }

// indented makes a code block, which only a line without the indent can end.
func indented(lines string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n    ") + "\n"
}

// WriteMarkdown writes the table and the details of its cells, for a job's summary or a comment.
func (t *Table) WriteMarkdown(w io.Writer) error {
	var table, notes strings.Builder
	table.WriteString("| Level |")
	for _, p := range t.Profiles {
		fmt.Fprintf(&table, " %s |", code(profileName(p)))
	}
	table.WriteString("\n|---|" + strings.Repeat("---|", len(t.Profiles)) + "\n")
	for _, l := range t.Levels {
		fmt.Fprintf(&table, "| %s |", code(l.label()))
		for _, v := range l.Verdicts {
			fmt.Fprintf(&table, " %s |", code(v.cell()))
			if details := v.details(); details != "" {
				fmt.Fprintf(&notes, "\n%s on %s\n\n%s", code(l.label()), code(profileName(v.Profile)), indented(details))
			}
		}
		table.WriteString("\n")
	}
	if len(t.Faults) > 0 {
		notes.WriteString("\nFaults on the device\n\n" + indented(escapedLines("", t.Faults)))
	}
	_, err := io.WriteString(w, "Headroom in the tightest budget\n\n"+table.String()+"\n"+indented(t.legend()+strings.TrimPrefix(t.sizesText(), "\n"))+notes.String())
	return err
}

func profileName(name string) string { return text.Escape(cmp.Or(name, "(no profile)")) }

func escapedLines(lead string, lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(lead + text.Escape(line) + "\n")
	}
	return out.String()
}

// details is the note, and what the text form leaves to standard error.
func (v *verdict) details() string {
	return escapedLines("  Failed: ", v.Failed) + escapedLines("  Warning: ", v.nearLimit) + v.note()
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// WriteJUnit writes a suite for each profile, with a case for each level. What makes
// the exit status 1 is a failure, and what makes it 2 is an error.
func (t *Table) WriteJUnit(w io.Writer) error {
	var all struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for i, p := range t.Profiles {
		s := junitSuite{Name: profileName(p), Tests: len(t.Levels)}
		for _, l := range t.Levels {
			v := &l.Verdicts[i]
			c, outcome := junitCase{Name: l.label(), Class: s.Name}, &junitOutcome{v.cell(), v.details()}
			switch {
			case len(v.Failed) > 0 || t.opt.Strict && len(v.Unread) > 0:
				c.Error = outcome
				s.Errors++
			case v.refused():
				c.Failure = outcome
				s.Failures++
			case len(v.Unread) > 0:
				c.Skipped = outcome
				s.Skipped++
			default:
				c.Output = outcome.Message + "\n" + outcome.Details
			}
			s.Cases = append(s.Cases, c)
		}
		all.Suites = append(all.Suites, s)
	}
	if len(t.Faults) > 0 {
		c := junitCase{Name: "verify and validate", Class: "device", Failure: &junitOutcome{text.Count(len(t.Faults), "fault"), escapedLines("", t.Faults)}}
		all.Suites = append(all.Suites, junitSuite{Name: c.Class, Tests: 1, Failures: 1, Cases: []junitCase{c}})
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}
