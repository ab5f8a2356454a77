package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/cli/calibrate"
	"github.com/resmgr/resmgr/internal/driver"
)

type calibrateFlags struct {
	device deviceFlags
	output string
}

func calibrateCommand() *cobra.Command {
	var f calibrateFlags
	cmd := &cobra.Command{
		Use:   "calibrate",
		Short: "Write a layout file, so that the simulator stands in for this GPU",
		Long: `Ask a Vulkan device for its heaps, limits and formats, and compare its sizes of
textures with each of the simulator's families. The layout file gets the family
that fits best, and its measured error. If none fits, its sizes are marked as
unverified. Name the file with --device sim:FILE, or as a profile's layout.

With --device opengl there is no file. It makes about 600 MiB of textures, and
compares resmgr's estimates with the driver's count of free memory.

Exit status: 0 if it measured; 1 if --validate finds a fault; 2 if it could not measure.`,
		Example: `  resmgr calibrate -o laptop.json
  resmgr check levels/harbor.glb --device sim:laptop.json
  resmgr calibrate --device opengl`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write the layout to `FILE` (default: standard output)")
	f.device.register(cmd, "vulkan")
	return cmd
}

func (f *calibrateFlags) run(cmd *cobra.Command, _ []string) error {
	file, err := reserveResult(f.output)
	if err != nil {
		return err
	}
	layout, prose := cmd.OutOrStdout(), cmd.ErrOrStderr()
	if file != nil {
		defer file.Close()
		layout, prose = file, cmd.OutOrStdout()
	}
	messages, err := f.device.with(cmd, sim.Options{}, func(dev *device.Device) error {
		switch api := dev.Info().API; {
		case api == "sim":
			return usageError(cmd, errors.New("the simulator is what is calibrated: name a real device, such as --device vulkan"))
		case api == driver.OpenGL && file != nil:
			return usageError(cmd, fmt.Errorf("OpenGL tells no heaps or sizes, so there is no layout to write to %s", f.output))
		case api == driver.OpenGL:
			return calibrate.Estimates(cmd.OutOrStdout(), dev)
		}
		c, err := calibrate.Compare(dev)
		if err != nil {
			return err
		}
		if err = c.WriteLayout(layout); err == nil && file != nil {
			err = file.Commit()
		}
		return errors.Join(err, c.WriteText(prose))
	})
	if err != nil {
		return err
	}
	if f.device.summarize(prose, messages); messages > 0 {
		return errFinding
	}
	return nil
}
