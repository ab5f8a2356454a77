package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/formats"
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
	rows := [][]string{{"name", "vram", "ram", "unified", "reserved", "description"}}
	for _, name := range budget.Profiles() {
		p, err := budget.LoadProfile(name)
		if err != nil {
			return err
		}
		var reserved uint64
		for _, r := range p.Reserved {
			reserved += r.Bytes
		}
		rows = append(rows, []string{name, size(p.VRAM.Limit), size(p.RAM.Limit), size(p.Unified), size(reserved), p.Description})
	}
	fmt.Fprint(cmd.OutOrStdout(), text.Table("", "lrrrrl", rows))
	return nil
}

func showProfile(cmd *cobra.Command, nameOrPath string) error {
	p, err := budget.LoadProfile(nameOrPath)
	if err != nil {
		return err
	}
	var rows [][]string
	add := func(key, value string) {
		if value != "" {
			rows = append(rows, []string{key, text.Escape(value)})
		}
	}
	add("name", p.Name)
	add("description", p.Description)
	whole := "the device's own size"
	if p.Unified != 0 {
		whole = "all of unified memory"
		add("unified", exactSize(p.Unified)+" for vram and ram together")
	}
	add("vram", describeBudget(p.VRAM, whole))
	add("ram", describeBudget(p.RAM, ""))
	if p.FollowDriver {
		add("follow_driver", "vram stays within the driver's changing budget")
	}
	for _, c := range p.Categories {
		add("category", c.Name+": "+describeBudget(c.Budget, fmt.Sprintf("%g%% of vram", c.Percent)))
	}
	for _, r := range p.Reserved {
		add("reserved", describeReservation(r))
	}
	if p.MaxTextureSize != 0 {
		add("max_texture_size", strconv.Itoa(p.MaxTextureSize))
	}
	add("formats", strings.Join(formats.Describe(p.Formats), ", "))
	if p.UploadPerFrame != 0 {
		add("upload_per_frame", exactSize(p.UploadPerFrame))
	}
	for _, r := range p.Rules {
		add("rule", describeRule(r))
	}
	add("layout", cmp.Or(p.Layout, "the simulator's default"))
	add("source", p.Source)
	fmt.Fprint(cmd.OutOrStdout(), text.Table("", "ll", rows))
	return nil
}

func size(n uint64) string {
	if n == 0 {
		return "-"
	}
	return bytesize.Format(n)
}

func exactSize(n uint64) string { return fmt.Sprintf("%s (%d bytes)", bytesize.Format(n), n) }

// describeBudget takes what a zero limit stands for, which is empty if that is no limit.
func describeBudget(b budget.Budget, limit string) string {
	if b.Limit != 0 {
		limit = exactSize(b.Limit)
	}
	if limit == "" {
		return "no limit"
	}
	return fmt.Sprintf("%s; at the limit: %s", limit, b.AtLimit)
}

func describeReservation(r budget.Reservation) string {
	in, when := "vram", ""
	if r.RAM {
		in = "ram"
	}
	if r.InProgram {
		when = ", charged by check only"
	}
	return fmt.Sprintf("%s: %s of %s%s", r.Name, exactSize(r.Bytes), in, when)
}

func describeRule(r budget.Rule) string {
	var effects []string
	if r.Ignore {
		effects = append(effects, "ignored")
	}
	if r.Category != "" {
		effects = append(effects, "category "+r.Category)
	}
	if r.Format != 0 {
		effects = append(effects, "ships as "+r.Format.String())
	}
	for _, e := range []struct {
		set  bool
		says string
	}{
		{r.Channels != 0, text.Count(r.Channels, "channel")},
		{r.MaxSize != 0, fmt.Sprintf("at most %d texels a side", r.MaxSize)},
		{r.NoMips, "no mips"},
		{r.Linear, "linear"},
		{r.Convert, "texture files converted"},
		{r.Decompress, "decompressed if need be"},
	} {
		if e.set {
			effects = append(effects, e.says)
		}
	}
	subject := strings.Join(r.Match, ", ")
	if len(r.Slots) > 0 {
		subject = cmp.Or(subject, "textures") + " used as " + strings.Join(r.Slots, ", ")
	}
	return subject + ": " + strings.Join(effects, ", ")
}
