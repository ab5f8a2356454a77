package manpage

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestPages(t *testing.T) {
	run := func(*cobra.Command, []string) {}
	root := &cobra.Command{Use: "tool", Short: "A tool"}
	cut := &cobra.Command{
		Use: "cut FILE", Short: "Cut a file", Run: run, Example: "  tool cut 'a b'",
		Long: "Reads C:\\dir or\n.hidden files.\n\n  a   one\n  b   two\n\nExit status: always 0.",
	}
	cut.Flags().IntP("max-size", "m", 7, "at most `N` bytes")
	cut.Flags().Bool("secret", false, "")
	cut.Flags().Lookup("secret").Hidden = true
	root.AddCommand(cut, &cobra.Command{Use: "inner", Hidden: true, Run: run})

	pages := Pages(root, "v1.2.3", time.Unix(0, 0))
	if got := slices.Sorted(maps.Keys(pages)); !slices.Equal(got, []string{"tool-cut.1", "tool.1"}) {
		t.Fatalf("the pages are %q", got)
	}
	if got := pages["tool.1"]; !strings.Contains(got, ".BR tool\\-cut (1)\nCut a file\n") || strings.Contains(got, "inner") {
		t.Errorf("the root's page is:\n%s", got)
	}
	const want = `.TH "TOOL\-CUT" 1 1970-01-01 "tool v1.2.3"
.nh
.ad l
.SH NAME
tool\-cut \- Cut a file
.SH SYNOPSIS
.B tool cut
FILE [flags]
.SH DESCRIPTION
Reads C:\edir or
\&.hidden files.
.PP
.EX
  a   one
  b   two
.EE
.SH OPTIONS
.TP
\fB\-h\fR, \fB\-\-help\fR
help for cut
.TP
\fB\-m\fR, \fB\-\-max\-size\fR \fIN\fR
at most N bytes (default 7)
.SH EXIT STATUS
Always 0.
.SH EXAMPLES
.EX
  tool cut \(aqa b\(aq
.EE
.SH SEE ALSO
.BR tool (1)
`
	if got := pages["tool-cut.1"]; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
