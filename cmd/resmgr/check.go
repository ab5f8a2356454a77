package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/bytesize"
	"github.com/resmgr/resmgr/internal/check"
	"github.com/resmgr/resmgr/internal/text"
)

type checkFlags struct {
	profile string
	root    string
	verify  bool
	device  deviceFlags
	format  format
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Tell whether scenes, images or folders fit a profile",
		Long: `Load every PATH together, and tell whether the sum fits a profile.

A PATH is a glTF scene, an image, or a folder to search for them. All of it is
measured, even past the limit. By default the device is a simulation of the
profile's GPU, so the verdict is the same on every machine.

Exit status: 0 if it fits; 1 if it does not, or --verify or --validate finds a
fault; 2 for bad usage or a file that cannot be loaded.`,
		Example: `  resmgr check levels/harbor.glb --profile steam-deck
  resmgr check assets --profile phone.toml --format json
  resmgr check hero.gltf --device vulkan --verify --validate`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name at least one scene, image or folder"))
			}
			return nil
		},
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.profile, "profile", "", "the budgets, as a built-in `NAME` or a TOML file (default: the device's own size)")
	cmd.Flags().BoolVar(&f.verify, "verify", false, "read everything back from the device, and compare it with the files")
	cmd.Flags().StringVar(&f.root, "root", "", "the `DIR` that scenes may refer to files in (default: the folder given, or the scene's own)")
	complete(cmd, "root", nil, cobra.ShellCompDirectiveFilterDirs)
	complete(cmd, "profile", budget.Profiles(), cobra.ShellCompDirectiveDefault)
	f.device.register(cmd, "sim")
	f.format.register(cmd)
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) (err error) {
	opt := check.Options{Root: f.root, Verify: f.verify}
	// An empty --profile, as from an unset variable, must not pass for no limit.
	if cmd.Flags().Changed("profile") {
		if opt.Profile, err = budget.LoadProfile(f.profile); err != nil {
			return err
		}
	}
	var res *check.Result
	simulated := sim.Options{Layout: opt.Profile.Layout, Boundless: true, NoContent: !f.verify}
	messages, err := f.device.with(cmd, simulated, func(dev *device.Device) (err error) {
		res, err = check.Run(dev, paths, opt)
		return err
	})
	if err != nil {
		return err
	}

	stderr := cmd.ErrOrStderr()
	for _, w := range res.Warnings {
		notice(stderr, warning, w)
	}
	if res.Loaded > 0 {
		if err := f.format.write(cmd, res.Snapshot); err != nil {
			return err
		}
		f.summarize(f.format.prose(cmd), res, messages)
	}
	for _, m := range res.Verified.Mismatches {
		notice(stderr, mismatch, m)
	}
	for _, err := range res.Failed {
		// The loader's advice names its option; here the way to set that is a flag.
		notice(stderr, failure, strings.ReplaceAll(err.Error(), "Options.Root", "--root"))
	}
	return checkStatus(res, messages)
}

func checkStatus(res *check.Result, messages int) error {
	switch {
	case len(res.Failed) > 0:
		return errInput
	case !res.Snapshot.Fits || len(res.Verified.Mismatches) > 0 || messages > 0:
		return errFinding
	}
	return nil
}

func (f *checkFlags) summarize(w io.Writer, res *check.Result, messages int) {
	if f.format == "text" {
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "Loaded %s", text.Count(res.Loaded, "asset"))
	if res.Skipped > 0 {
		fmt.Fprintf(w, "; skipped %s", text.Count(res.Skipped, "other file"))
	}
	if n := len(res.Failed); n > 0 {
		fmt.Fprintf(w, "; %s failed, so the sum is incomplete", text.Count(n, "path"))
	}
	fmt.Fprintln(w, ".")
	if v := res.Verified; f.verify {
		outcome := "all match"
		if n := len(v.Mismatches); n > 0 {
			outcome = text.Count(n, "difference")
		}
		fmt.Fprintf(w, "Read back and compared %s (%s) and %s, %s: %s.\n", text.Count(v.Textures, "texture"),
			text.Count(v.Levels, "level"), text.Count(v.Buffers, "buffer"), bytesize.Format(v.Bytes), outcome)
	}
	f.device.summarize(w, messages)
}
