// Resmgr tells whether scenes fit a target's GPU memory, and what is duplicated
// or leaked. docs/cli.md is its manual.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// A command that has printed its own account returns one of these, for the exit code alone.
var (
	errFinding = errors.New("a finding")
	errInput   = errors.New("unreadable input")
)

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	out := &resultWriter{w: stdout}
	root := rootCommand(out, stderr)
	root.SetArgs(args)
	err := root.Execute()
	if out.err != nil {
		err = fmt.Errorf("writing the result: %w", out.err)
	}
	var child childStatus
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFinding):
		return 1
	case errors.As(err, &child):
		return child.exit()
	case !errors.Is(err, errInput):
		notice(stderr, failure, err.Error())
	}
	return 2
}

func rootCommand(stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "resmgr",
		Short: "Measure GPU memory: budgets, duplicates and leaks",
		Long: `Measure GPU memory: budgets, duplicates and leaks.

Exit status: 0 if all is well, 1 for a finding, 2 for bad usage or unreadable input.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetVersionTemplate("resmgr {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(demoCommand(), checkCommand(), profilesCommand(), devicesCommand(), calibrateCommand(), simulateCommand(), versionCommand())
	root.AddCommand(reportCommand(), diffCommand(), replayCommand(), runCommand())
	root.AddCommand(daemonCommand(), daemonStatusCommand(), topCommand())

	// Left alone, cobra answers an unknown shell with help text and success,
	// which a user's start-up file would then run as a script.
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "completion" {
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error {
				return usageError(cmd, errors.New("name a shell: bash, zsh, fish or powershell"))
			}
		}
	}
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%s\nRun '%s --help' for usage", strings.TrimSpace(err.Error()), cmd.CommandPath())
}

// collectOften is for a command whose heap is mostly tables of live objects, which Go's default would let double.
func collectOften() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(10)
	return func() { debug.SetGCPercent(before) }
}
