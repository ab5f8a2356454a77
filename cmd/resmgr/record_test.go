package main

import (
	"fmt"
	"io"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/resmgr/resmgr/internal/dev/apirecord"
)

func TestRecordOfCommands(t *testing.T) {
	root := rootCommand(io.Discard, io.Discard)
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	apirecord.Check(t, "cli.txt", promises(root))
}

// promises leaves out hidden commands and flags, which are for the program's own use.
func promises(cmd *cobra.Command) []string {
	if cmd.Hidden {
		return nil
	}
	path := cmd.CommandPath()
	lines := []string{path}
	for _, alias := range cmd.Aliases {
		lines = append(lines, fmt.Sprintf("%s: also %s", path, alias))
	}
	flag := func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		add := func(what string) { lines = append(lines, fmt.Sprintf("%s --%s: %s", path, f.Name, what)) }
		if f.NoOptDefVal == "" {
			add("takes a value")
		} else {
			add("needs no value")
		}
		if _, ok := f.Value.(pflag.SliceValue); ok {
			add("repeats")
		}
		if f.Shorthand != "" {
			add("also -" + f.Shorthand)
		}
		if f.DefValue != "" && f.DefValue != "[]" && f.DefValue != "false" {
			add("defaults to " + f.DefValue)
		}
	}
	cmd.InitDefaultHelpFlag()
	cmd.LocalFlags().VisitAll(flag)
	cmd.InheritedFlags().VisitAll(flag)
	for _, sub := range cmd.Commands() {
		lines = append(lines, promises(sub)...)
	}
	return lines
}
