package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/cli/demo"
	"github.com/resmgr/resmgr/report"
)

type demoFlags struct {
	device deviceFlags
	format format
}

func demoCommand() *cobra.Command {
	var f demoFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Play a generated scene, and show its report",
		Long: `Play a few frames of a generated scene, and show its report.

It runs on Vulkan if there is a driver, and on the simulator if not. One
duplicate and one leak are planted in the scene, and do not fail the command.
The text is a summary that fits on a screen; json and html have the whole report.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	f.device.register(cmd, "auto")
	f.format.registerWithPage(cmd)
	return cmd
}

func (f *demoFlags) run(cmd *cobra.Command, _ []string) error {
	var snap *report.Snapshot
	messages, err := f.device.with(cmd, sim.Options{}, func(dev *device.Device) (err error) {
		snap, err = demo.Run(dev)
		return err
	})
	if err != nil {
		return err
	}
	on := map[string]string{"vulkan": "Vulkan", "opengl": "OpenGL", "sim": "the simulator"}[snap.Device.API]
	prose := f.format.prose(cmd)
	fmt.Fprintf(prose, "Played a generated scene on %s, with two faults planted for the report to find:\n", on)
	fmt.Fprintf(prose, "a duplicate (%s repeats %s) and a leak (%s).\n", demo.Copy, demo.Original, demo.Leaked)
	f.device.summarize(prose, messages)
	fmt.Fprintln(prose)
	if f.format == "text" {
		err = demo.WriteSummary(cmd.OutOrStdout(), snap)
	} else {
		err = f.format.write(cmd, snap)
	}
	if err != nil {
		return err
	}
	if messages > 0 {
		return errFinding
	}
	return nil
}
