package main

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/check"
	"github.com/resmgr/resmgr/report"
	"github.com/resmgr/resmgr/report/view"
)

// reportWriters has every format of a snapshot, under the names that reportfile.FormatOf gives.
var (
	reportWriters = map[string]func(io.Writer, *report.Snapshot) error{
		"text": func(w io.Writer, s *report.Snapshot) error { return s.WriteText(w) },
		"json": func(w io.Writer, s *report.Snapshot) error { return s.WriteJSON(w) },
		"html": view.WriteHTML, "pprof": view.WritePprof, "csv": view.WriteCSV,
	}
	reportFormats = slices.Sorted(maps.Keys(reportWriters))
)

// format is the value of a flag such as --format.
type format string

func (f *format) register(cmd *cobra.Command) {
	f.registerAs(cmd, "format", "the report's `FORMAT`: text or json", "text", "json")
}

// registerWithPage is for the commands whose result may be a snapshot.
func (f *format) registerWithPage(cmd *cobra.Command) {
	f.registerAs(cmd, "format", "the report's `FORMAT`: text, json or html", "text", "json", "html")
}

// registerAs makes the first choice the default.
func (f *format) registerAs(cmd *cobra.Command, flag, usage string, choices ...string) {
	*f = format(choices[0])
	cmd.Flags().Var(formatChoice{f, choices}, flag, usage)
	complete(cmd, flag, choices, cobra.ShellCompDirectiveNoFileComp)
}

// formatChoice sets a format, to one of those that its command has.
type formatChoice struct {
	value   *format
	choices []string
}

func (c formatChoice) String() string { return string(*c.value) }
func (c formatChoice) Type() string   { return "format" }

func (c formatChoice) Set(s string) error {
	if !slices.Contains(c.choices, s) {
		return errors.New(text.Suggest(s, c.choices))
	}
	*c.value = format(s)
	return nil
}

// printable is a result that has a form for people and one for programs.
type printable interface {
	WriteText(io.Writer) error
	WriteJSON(io.Writer) error
}

var errNoPage = errors.New("a page shows one report: use --format text or json for this result")

func (f *format) write(cmd *cobra.Command, result printable) error {
	switch *f {
	case "json":
		return result.WriteJSON(cmd.OutOrStdout())
	case "html":
		switch result := result.(type) {
		case *report.Snapshot:
			return view.WriteHTML(cmd.OutOrStdout(), result)
		case *check.Table:
			return result.WriteHTML(cmd.OutOrStdout())
		}
		return errNoPage
	}
	return result.WriteText(cmd.OutOrStdout())
}

// prose is where sentences about the result go: beside a text report, and out of the way of any other.
func (f *format) prose(cmd *cobra.Command) io.Writer {
	if *f != "text" {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}
