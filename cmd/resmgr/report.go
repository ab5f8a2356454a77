package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/base/whole"
	"github.com/resmgr/resmgr/internal/cli/check"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/html"
	"github.com/resmgr/resmgr/report"
)

type reportFlags struct {
	format, output, at string
	debug              debugFlag
}

var convertFormats = append(slices.Clone(reportFormats), perfettoFormat)

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE",
		Short: "Show a trace, a JSON report or a VMA dump as text, a page, pprof, CSV or for Perfetto",
		Long: `Show a trace, a JSON report or a VMA JSON dump as text, JSON, a page, a pprof profile or CSV.
--format perfetto gives the whole run as Trace Event JSON, to be read beside a CPU profile.
The JSON table of check --each can be shown as text, JSON or a page.

A program that ends well holds nothing at its end. So the page, the profile and the CSV
of a trace show the moment with the highest use of VRAM, unless --at says otherwise.
The page can then show any frame. Leaks, findings and the timeline always cover the whole run.

Exit status: 0 if the report was written, whatever it holds; 2 if not.`,
		Example: `  RESMGR_TRACE=run.trace ./game
  resmgr report run.trace -o run.html
  resmgr report run.trace --format perfetto -o memory.json
  resmgr report stripped.trace --debug game.debug
  resmgr report run.trace --at 600 -o vram.pprof && go tool pprof -top vram.pprof`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one file: a trace, a JSON report or a VMA JSON dump"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&f.format, "format", "", "the `FORMAT`: text, json, html, pprof, csv or perfetto (default: by the name given to -o, else text)")
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to `FILE`, not to standard output")
	cmd.Flags().StringVar(&f.at, "at", "", "the `MOMENT` of a trace: end, peak or a frame's number (default: end for text and json, else peak)")
	f.debug.register(cmd)
	complete(cmd, "format", convertFormats, cobra.ShellCompDirectiveNoFileComp)
	complete(cmd, "at", []string{"end", "peak"}, cobra.ShellCompDirectiveNoFileComp)
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, path string) error {
	format := cmp.Or(f.format, reportfile.FormatOf(f.output), "text")
	if !slices.Contains(convertFormats, format) {
		return usageError(cmd, fmt.Errorf("unknown format %q: %s", format, text.Suggest(format, convertFormats)))
	}
	byDefault := "peak"
	if format == "text" || format == "json" || format == perfettoFormat {
		byDefault = "end"
	}
	at, err := reportfile.ParseMoment(cmp.Or(f.at, byDefault))
	switch {
	case err != nil:
		return usageError(cmd, fmt.Errorf("--at %q: %w", f.at, err))
	case format == perfettoFormat && f.at != "":
		return usageError(cmd, errors.New("--format perfetto shows the whole run, so it takes no --at"))
	case format == "pprof" && f.output == "" && isTerminal(cmd.OutOrStdout()):
		return usageError(cmd, errors.New("a pprof profile is binary: give -o FILE, or redirect the output"))
	case sameFile(path, f.output):
		return usageError(cmd, fmt.Errorf("-o would overwrite %s, which is the input", path))
	}
	defer collectOften()()
	s, table, err := openResult(path, at)
	if err != nil {
		return err
	}
	if err := f.debug.resolve(s); err != nil {
		return err
	}
	write := func(w io.Writer) error { return reportWriters[format](w, s) }
	if format == "html" && s != nil {
		if write, err = f.page(path, at, s); err != nil {
			return err
		}
	}
	if format == perfettoFormat {
		write = func(w io.Writer) error { return writePerfetto(w, cmd.ErrOrStderr(), path, s) }
	}
	if table != nil {
		write = map[string]func(io.Writer) error{"text": table.WriteText, "json": table.WriteJSON, "html": table.WriteHTML}[format]
	}
	if write == nil {
		return fmt.Errorf("%s is a table of levels by profiles, and %s holds one report: use text, json or html, or check one level against one profile", path, format)
	}
	if f.output == "" {
		return write(cmd.OutOrStdout())
	}
	return whole.Write(f.output, 0o666, write)
}

// page returns what writes the page of a file. That of a trace has its other frames too.
func (f *reportFlags) page(path string, at reportfile.Moment, s *report.Snapshot) (func(io.Writer) error, error) {
	if !reportfile.HasHistory(path) {
		return func(w io.Writer) error { return html.Write(w, s) }, nil
	}
	s.Resources = nil // the history has its own, and needs their room
	history, err := reportfile.OpenHistory(path, at)
	if err != nil {
		return nil, err
	}
	err = f.debug.resolve(&report.Snapshot{Run: s.Run, Stacks: history.Stacks})
	return func(w io.Writer) error { return html.WriteHistory(w, s, history) }, err
}

// debugFlag is --debug: where the debug files of a program that ran stripped are.
type debugFlag []string

func (d *debugFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(d), "debug", nil, "find the lines of a program that ran stripped in `PATH`: its debug file, an unstripped copy, or a folder of such; may be repeated")
}

// resolve takes what openResult has returned, which is nil for a table.
func (d *debugFlag) resolve(runs ...*report.Snapshot) error {
	if len(*d) == 0 {
		return nil
	}
	if !slices.ContainsFunc(runs, func(s *report.Snapshot) bool { return s != nil && s.Run != nil }) {
		return errors.New("--debug is for a trace or a JSON report that resmgr run wrote")
	}
	if err := symbols.ResolveLater(*d, runs...); err != nil {
		return fmt.Errorf("--debug: %w", err)
	}
	return nil
}

// openResult returns a file's one report, or else the table that check has written there.
func openResult(path string, at reportfile.Moment) (*report.Snapshot, *check.Table, error) {
	s, err := reportfile.OpenAt(path, at)
	found, ok := errors.AsType[*reportfile.TableError](err)
	if !ok {
		return s, nil, err
	}
	table, err := check.ReadTable(found.JSON)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return nil, table, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
