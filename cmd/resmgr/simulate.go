package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/whole"
	"github.com/resmgr/resmgr/internal/cli/simulate"
)

type simulateFlags struct {
	options simulate.Options
	arena   string
	csv     string
	format  format
}

func simulateCommand() *cobra.Command {
	var f simulateFlags
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Run an engine's loop on the RAM allocators, and show how they fill",
		Long: `Run an engine's loop on the RAM allocators, and show how they fill.

Each frame uses scratch (linear), nested scratch (stack), particles (pool) and
blobs of mixed lifetime (free list). The same flags give the same output. A
failed allocation is a finding.

  steady          20,000 particles, replaced as they die
  burst           explosions that reach 25,000 particles
  fragmentation   12,000 particles, and about 4 MiB of live blobs
  recovery        the same, but no new blobs after half-time`,
		Example:           "  resmgr simulate --scenario recovery --csv frames.csv",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.options.Scenario, "scenario", "steady", "the scenario's `NAME`: "+strings.Join(simulate.Scenarios(), ", "))
	flags.IntVar(&f.options.Frames, "frames", 600, "run `N` frames")
	flags.Uint64Var(&f.options.Seed, "seed", 1337, "seed the random choices with `N`")
	flags.IntVar(&f.options.ReportEvery, "report-every", 60, "show a row every `N` frames; 0 for the summary alone")
	flags.StringVar(&f.arena, "arena", bytesize.Format(simulate.DefaultArena), "the `SIZE` of the blobs' free list")
	flags.StringVar(&f.csv, "csv", "", "write a row for every frame to `FILE`")
	complete(cmd, "scenario", simulate.Scenarios(), cobra.ShellCompDirectiveNoFileComp)
	f.format.register(cmd)
	return cmd
}

func (f *simulateFlags) run(cmd *cobra.Command, _ []string) error {
	arena, err := bytesize.Parse(f.arena)
	if err != nil {
		return usageError(cmd, fmt.Errorf("--arena: %w", err))
	}
	f.options.Arena = int(min(arena, math.MaxInt))
	// The engine comes first, so that a bad flag leaves an existing CSV file alone.
	engine, err := simulate.New(f.options)
	if err != nil {
		return usageError(cmd, err)
	}
	result, err := f.play(engine, cmd.Flags().Changed("csv"))
	if err := errors.Join(err, engine.Close()); err != nil {
		return err
	}
	if err := f.format.write(cmd, result); err != nil {
		return err
	}
	if result.Failures > 0 {
		return errFinding
	}
	return nil
}

func (f *simulateFlags) play(engine *simulate.Engine, csv bool) (*simulate.Result, error) {
	if !csv {
		return engine.Run(nil)
	}
	file, err := whole.Create(f.csv, 0o666)
	if err != nil {
		return nil, fmt.Errorf("--csv: %w", err)
	}
	defer file.Close()
	result, err := engine.Run(file)
	if err != nil {
		return nil, err
	}
	return result, file.Commit()
}
