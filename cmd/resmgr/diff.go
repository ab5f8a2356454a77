package main

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/internal/cli/check"
	"github.com/resmgr/resmgr/internal/cli/diff"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
)

type diffFlags struct {
	maxGrowth  string
	failOnLeak bool
	format     format
	debug      debugFlag
}

func diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Tell what grew from one report or trace to another",
		Long: `Compare two traces, JSON reports or VMA dumps: what grew by budget, category,
name and creating line, and which lines leak more than they did. Two JSON tables of
check --each are compared cell by cell, and --max-growth holds for each cell.

Exit status: 0 if all is well; 1 if a budget's peak or the resources' sum grew by
more than --max-growth, or --fail-on-leak finds a new leak; 2 for bad usage, a
file that cannot be read, or --max-growth with a report that is incomplete.`,
		Example: `  resmgr diff main.json branch.json --max-growth 5%
  resmgr diff old.trace new.trace --max-growth 16MiB --fail-on-leak`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return usageError(cmd, errors.New("name two files: the old, then the new"))
			}
			return nil
		},
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.maxGrowth, "max-growth", "", "the `LIMIT` of growth, as a size or a percentage")
	cmd.Flags().BoolVar(&f.failOnLeak, "fail-on-leak", false, "exit 1 if a line leaks more than it did")
	f.format.register(cmd)
	f.debug.register(cmd)
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, paths []string) error {
	// An empty value, as from an unset variable, is an error: it must not pass for no limit.
	limited := cmd.Flags().Changed("max-growth")
	limit, err := diff.ParseLimit(f.maxGrowth)
	if limited && err != nil {
		return usageError(cmd, fmt.Errorf("--max-growth: %w", err))
	}
	defer collectOften()()
	before, oldTable, err := openSide(paths[0])
	if err != nil {
		return err
	}
	after, newTable, err := openSide(paths[1])
	if err != nil {
		return err
	}
	if (oldTable == nil) != (newTable == nil) {
		return fmt.Errorf("only one of %s and %s is a table of levels by profiles; run both checks with the same flags", paths[0], paths[1])
	}
	if err := f.debug.resolve(before.Snapshot, after.Snapshot); err != nil {
		return err
	}
	switch {
	case oldTable != nil && limited:
		return f.tables(cmd, paths, oldTable.Cells(), newTable.Cells(), &limit)
	case oldTable != nil:
		return f.tables(cmd, paths, oldTable.Cells(), newTable.Cells(), nil)
	}
	d := diff.CompareSides(before, after)
	if limited {
		d.Judge(limit)
	}
	for _, caveat := range d.Caveats {
		notice(cmd.ErrOrStderr(), warning, caveat)
	}
	if err := f.format.write(cmd, d); err != nil {
		return err
	}
	const unproven = "%s: the report is incomplete, so --max-growth proves nothing"
	switch {
	case limited && check.Incomplete(after.Snapshot):
		return fmt.Errorf(unproven, paths[1])
	case limited && check.Incomplete(before.Snapshot):
		return fmt.Errorf(unproven, paths[0])
	case f.failOnLeak && after.CutOff:
		return fmt.Errorf("%s: --fail-on-leak needs a run that closed its Manager", paths[1])
	case len(d.Exceeded) > 0 || f.failOnLeak && len(d.NewLeaks) > 0:
		return errFinding
	case limited && after.CutOff:
		return fmt.Errorf("%s: the run was cut off, so --max-growth proves nothing", paths[1])
	}
	return nil
}

func openSide(path string) (diff.Side, *check.Table, error) {
	s, table, err := openResult(path, reportfile.End)
	if s == nil || err != nil {
		return diff.Side{}, table, err
	}
	debug.FreeOSMemory() // what reading it took
	side := diff.Reduce(s)
	debug.FreeOSMemory() // the snapshot's, before the next needs as much
	return side, nil, nil
}

// tables compares two tables of check. limit is nil without --max-growth.
func (f *diffFlags) tables(cmd *cobra.Command, paths []string, before, after []check.Cell, limit *diff.Limit) error {
	d, err := diff.CompareTables(before, after)
	if err != nil {
		return err
	}
	exceeded := limit != nil && d.Judge(*limit)
	for _, caveat := range d.Caveats() {
		notice(cmd.ErrOrStderr(), warning, caveat)
	}
	if err := f.format.write(cmd, d); err != nil || limit == nil {
		return err
	}
	for i, cells := range [][]check.Cell{before, after} {
		for _, c := range cells {
			if check.Incomplete(c.Report) {
				return fmt.Errorf("%s: level %q is incomplete, so --max-growth proves nothing", paths[i], c.Level)
			}
		}
	}
	if exceeded {
		return errFinding
	}
	return nil
}
