package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/check"
	"github.com/resmgr/resmgr/report"
)

type checkFlags struct {
	profiles []string
	load     check.Options
	device   deviceFlags
	format   format
	table    check.TableOptions
	warnAt   string
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Tell whether scenes, images or folders fit a profile",
		Long: `Measure every PATH together, and tell whether the sum fits each profile. With
--each, judge every PATH alone, together with the assets of --with.

A PATH is a glTF scene, an image, or a folder to search for them. All of it is
measured, even past the limit, and from headers where that is enough. By default
the device is a simulation of the profile's GPU, so the verdict is the same on
every machine. Where it does not fit, the report says what would make it fit.
An asset that can be neither read nor sized is named, and the verdict is incomplete.

Exit status: 0 if it fits; 1 if it does not, or cannot be loaded, or --verify or
--validate finds a fault, or a file cannot be verified; 2 for bad usage, a bad
file or, with --strict, an incomplete verdict.`,
		Example: `  resmgr check levels/harbor.glb --profile steam-deck
  resmgr check assets --profile phone.toml --format json
  resmgr check --each levels/* --with common --profile switch,ps4,steam-deck
  resmgr check hero.gltf --device vulkan --verify --validate`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name at least one scene, image or folder"))
			}
			return nil
		},
		RunE: f.run,
	}
	cmd.Flags().StringArrayVar(&f.profiles, "profile", nil, "the budgets, as a built-in `NAME` or a TOML file; repeat it, or use commas, for several (default: $"+profileVariable+", or the device's own size)")
	cmd.Flags().BoolVar(&f.load.Each, "each", false, "judge every PATH alone, in one table of level by profile")
	cmd.Flags().StringArrayVar(&f.load.With, "with", nil, "a `PATH` of common assets, which are part of every level; may be repeated")
	cmd.Flags().BoolVar(&f.load.Verify, "verify", false, "load everything, read it back from the device, and compare it with the files")
	cmd.Flags().BoolVar(&f.table.Strict, "strict", false, "exit 2 if an asset can be neither read nor sized")
	cmd.Flags().IntVar(&f.table.Top, "top", 0, "list the `N` largest resources (default: 10 in one level's text, and none in a table)")
	cmd.Flags().StringVar(&f.warnAt, "warn-at", "", "warn of a budget that is filled to this `PERCENTAGE` of its limit")
	cmd.Flags().StringVar(&f.load.Root, "root", "", "the `DIR` that scenes may refer to files in (default: the folder given, or the scene's own)")
	complete(cmd, "root", nil, cobra.ShellCompDirectiveFilterDirs)
	complete(cmd, "profile", budget.Profiles(), cobra.ShellCompDirectiveDefault)
	f.device.register(cmd, "sim")
	f.format.registerAs(cmd, "format", "the report's `FORMAT`: text, json, html, markdown or junit", "text", "json", "html", "markdown", "junit")
	return cmd
}

// measure returns, for each profile, a report for each level. It gives none if nothing was loaded.
func (f *checkFlags) measure(cmd *cobra.Command, paths []string, profiles []budget.Profile) (res *check.Result, columns [][]*report.Snapshot, messages int, err error) {
	bar := newProgress(cmd.ErrOrStderr())
	f.load.Profiles, f.load.Progress = profiles, bar.show
	// The device is opened even with nothing to verify, so that a wrong name is told before any waiting.
	simulated := sim.Options{Layout: profiles[0].Layout, Boundless: true, NoContent: !f.load.Verify}
	messages, err = f.device.with(cmd, simulated, func(dev *device.Device) (err error) {
		defer bar.clear()
		res, err = check.Load(dev, paths, f.load)
		return err
	})
	if err != nil || res.Counted == 0 {
		return res, nil, messages, err
	}
	columns = make([][]*report.Snapshot, len(profiles))
	for i, p := range profiles {
		n, err := f.device.with(cmd, sim.Options{Layout: p.Layout, Boundless: true, NoContent: true}, func(dev *device.Device) error {
			defer bar.clear()
			for j, l := range res.Levels {
				bar.show("Judging", i*len(res.Levels)+j, len(profiles)*len(res.Levels))
				s, err := l.Judge(dev, i)
				if err != nil {
					return err
				}
				columns[i] = append(columns[i], s)
			}
			return nil
		})
		if messages += n; err != nil {
			return nil, nil, messages, fmt.Errorf("profile %q: %w", p.Name, err)
		}
	}
	return res, columns, messages, nil
}

// readTableFlags refuses an empty value, as from an unset variable: it must not pass for no warning.
func (f *checkFlags) readTableFlags(cmd *cobra.Command) (err error) {
	if cmd.Flags().Changed("top") && f.table.Top < 1 {
		return fmt.Errorf("--top: %d is not a number from 1", f.table.Top)
	}
	if !cmd.Flags().Changed("warn-at") {
		return nil
	}
	if f.table.WarnAt, err = bytesize.ParsePercent(f.warnAt); err != nil {
		return fmt.Errorf("--warn-at: %w", err)
	}
	if !strings.Contains(f.warnAt, "%") {
		return fmt.Errorf("--warn-at: %q is ambiguous; write a percentage, as in 90%%", f.warnAt)
	}
	return nil
}

// write prints the table or, where the format has one for a single level and profile, the whole report.
func (f *checkFlags) write(cmd *cobra.Command, table *check.Table, columns [][]*report.Snapshot) error {
	switch out := cmd.OutOrStdout(); {
	case f.format == "markdown":
		return table.WriteMarkdown(out)
	case f.format == "junit":
		return table.WriteJUnit(out)
	case len(columns) > 1 || f.load.Each:
		return f.format.write(cmd, table)
	case f.format == "text" && f.table.Top > 0:
		return columns[0][0].WriteText(text.Top{Writer: out, N: f.table.Top})
	}
	return f.format.write(cmd, columns[0][0])
}

// deviceFaults lists what --verify and --validate have found.
func deviceFaults(v check.Verified, messages int) []string {
	all := slices.Clone(v.Mismatches)
	for _, err := range v.Impossible {
		all = append(all, forProgrammers.ReplaceAllString(err.Error(), ""))
	}
	if messages > 0 {
		all = append(all, "validation gave "+text.Count(messages, "message"))
	}
	return all
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.readTableFlags(cmd); err != nil {
		return usageError(cmd, err)
	}
	profiles, err := loadProfiles(f.profiles)
	if err != nil {
		return err
	}
	paths, f.load.With = expandWildcards(paths), expandWildcards(f.load.With)
	res, columns, messages, err := f.measure(cmd, paths, profiles)
	if err != nil {
		return err
	}
	table := check.NewTable(res.Levels, f.table)
	table.Faults = deviceFaults(res.Verified, messages)
	for i, column := range columns {
		table.Add(column)
		res.Warnings = append(res.Warnings, check.Caveats(profiles[i])...)
	}

	stderr := cmd.ErrOrStderr()
	for _, w := range slices.Concat(res.Warnings, table.Warnings()) {
		notice(stderr, warning, w)
	}
	if len(columns) > 0 {
		if err := f.write(cmd, table, columns); err != nil {
			return err
		}
		f.summarize(f.format.prose(cmd), res, messages)
	}
	for _, m := range res.Verified.Mismatches {
		notice(stderr, mismatch, m)
	}
	for _, err := range res.Verified.Impossible {
		notice(stderr, unverified, forProgrammers.ReplaceAllString(err.Error(), ""))
	}
	for _, err := range res.Failed {
		// The loader's advice names its option; here the way to set that is a flag.
		notice(stderr, failure, strings.ReplaceAll(err.Error(), "Options.Root", "--root"))
	}
	if f.table.Strict && len(res.Unread) > 0 {
		return fmt.Errorf("--strict: the sum leaves out %s; convert what ships, and give the rest a rule with ignore = true", text.Count(len(res.Unread), "asset"))
	}
	fits := !slices.ContainsFunc(slices.Concat(columns...), func(s *report.Snapshot) bool { return !s.Fits })
	return checkStatus(res, fits, messages)
}

// forProgrammers is the part of a loader's message that no flag can act on.
var forProgrammers = regexp.MustCompile(`; (register one as|set Options\.Decompress .*) Options\.Decoders\.\w+|: ` + errors.ErrUnsupported.Error())

func checkStatus(res *check.Result, fits bool, messages int) error {
	switch {
	case len(res.Failed) > 0:
		return errInput
	case !fits || len(res.Verified.Mismatches)+len(res.Verified.Impossible) > 0 || messages > 0:
		return errFinding
	}
	return nil
}

func (f *checkFlags) summarize(w io.Writer, res *check.Result, messages int) {
	if f.format == "text" {
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "Counted %s", text.Count(res.Counted, "asset"))
	if res.Skipped > 0 {
		fmt.Fprintf(w, "; skipped %s", text.Count(res.Skipped, "other file"))
	}
	if res.Ignored > 0 {
		fmt.Fprintf(w, "; ignored %s by rule", text.Count(res.Ignored, "file"))
	}
	if n := len(res.Unread); n > 0 {
		fmt.Fprintf(w, "; could not read %s", text.Count(n, "asset"))
	}
	if n := len(res.Failed); n > 0 {
		fmt.Fprintf(w, "; %s failed, so the sum is incomplete", text.Count(n, "path"))
	}
	fmt.Fprintln(w, ".")
	if v := res.Verified; f.load.Verify {
		outcome := "all match"
		if n := len(v.Mismatches); n > 0 {
			outcome = text.Count(n, "difference")
		}
		if v.Textures+v.Buffers == 0 {
			outcome = "nothing is verified"
		}
		fmt.Fprintf(w, "Read back and compared %s (%s) and %s, %s: %s.\n", text.Count(v.Textures, "texture"),
			text.Count(v.Levels, "level"), text.Count(v.Buffers, "buffer"), bytesize.Format(v.Bytes), outcome)
		if n := len(v.Impossible); n > 0 {
			fmt.Fprintf(w, "%s could not be verified on this device.\n", text.Count(n, "asset"))
		}
	}
	f.device.summarize(w, messages)
}
