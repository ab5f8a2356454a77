package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/cli/replay"
)

type replayFlags struct {
	profiles []string
	device   deviceFlags
	format   format
}

func replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay TRACE",
		Short: "Tell whether a recorded play-through would have fitted a profile",
		Long: `Play a trace again, without content, under a profile's budgets. Evictable
resources are evicted and streamed as they would be there. By default the device
is a simulation of the profile's GPU, so the verdict is the same on every machine.

Exit status: 0 if it fits, even with lost detail; 1 if it does not, or --validate
finds a fault; 2 for bad usage or a trace that cannot be read.`,
		Example: `  RESMGR_TRACE=run.trace ./game
  resmgr replay run.trace --profile switch`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one trace"))
			}
			return nil
		},
		RunE: f.run,
	}
	cmd.Flags().StringArrayVar(&f.profiles, "profile", nil, "the budgets, as a built-in `NAME` or a TOML file (default: $"+profileVariable+", or the device's own size)")
	complete(cmd, "profile", budget.Profiles(), cobra.ShellCompDirectiveDefault)
	f.device.register(cmd, "sim")
	f.format.register(cmd)
	return cmd
}

func (f *replayFlags) run(cmd *cobra.Command, args []string) error {
	profiles, err := loadProfiles(f.profiles)
	if err != nil {
		return err
	}
	if len(profiles) > 1 {
		return usageError(cmd, errors.New("a replay takes one profile"))
	}
	// Left set from the recording, these would have the replay write over its own input.
	if err := errors.Join(os.Unsetenv("RESMGR_TRACE"), os.Unsetenv("RESMGR_REPORT")); err != nil {
		return err
	}
	in, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer in.Close()
	var result *replay.Result
	simulated := sim.Options{Layout: profiles[0].Layout, Latency: replay.Latency, Boundless: true, NoContent: true}
	messages, err := f.device.with(cmd, simulated, func(dev *device.Device) (err error) {
		if result, err = replay.Play(in, dev, profiles[0]); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := f.format.write(cmd, result); err != nil {
		return err
	}
	if f.device.summarize(f.format.prose(cmd), messages); !result.Fits || messages > 0 {
		return errFinding
	}
	return nil
}
