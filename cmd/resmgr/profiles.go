package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/internal/text"
)

func profilesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "profiles [NAME|FILE]",
		Short:             "List the built-in profiles, or show one with its source",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(budget.Profiles(), cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return showProfile(cmd, args[0])
			}
			return listProfiles(cmd)
		},
	}
}

func listProfiles(cmd *cobra.Command) error {
	rows := [][]string{{"name", "vram", "ram", "description"}}
	for _, name := range budget.Profiles() {
		p, err := budget.LoadProfile(name)
		if err != nil {
			return err
		}
		rows = append(rows, []string{name, limit(p.VRAM, "device"), limit(p.RAM, "none"), p.Description})
	}
	fmt.Fprint(cmd.OutOrStdout(), text.Table("", "lrrl", rows))
	return nil
}

func showProfile(cmd *cobra.Command, nameOrPath string) error {
	p, err := budget.LoadProfile(nameOrPath)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, row := range [][2]string{
		{"name", p.Name},
		{"description", p.Description},
		{"vram", describeBudget(p.VRAM, "the device's own size")},
		{"ram", describeBudget(p.RAM, "no limit")},
		{"layout", cmp.Or(p.Layout, "the simulator's default")},
		{"source", p.Source},
	} {
		if row[1] != "" {
			rows = append(rows, []string{row[0], text.Escape(row[1])})
		}
	}
	fmt.Fprint(cmd.OutOrStdout(), text.Table("", "ll", rows))
	return nil
}

func limit(b budget.Budget, unset string) string {
	if b.Limit == 0 {
		return unset
	}
	return bytesize.Format(b.Limit)
}

func describeBudget(b budget.Budget, unset string) string {
	if b.Limit == 0 {
		return unset
	}
	return fmt.Sprintf("%s (%d bytes); at the limit: %s", bytesize.Format(b.Limit), b.Limit, b.AtLimit)
}
