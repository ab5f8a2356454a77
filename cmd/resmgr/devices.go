package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/device/vulkan"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/opendevice"
)

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "devices",
		Short:             "List the Vulkan GPUs, the OpenGL device and the simulator's layouts",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              listDevices,
	}
}

func listDevices(cmd *cobra.Command, _ []string) error {
	gpus, err := vulkan.GPUs()
	if err != nil {
		notice(cmd.ErrOrStderr(), warning, err.Error())
	}
	rows := [][]string{{"device", "device-local heaps", "name"}}
	for i, name := range gpus {
		flag := "vulkan"
		if i > 0 {
			flag = fmt.Sprintf("vulkan:%q", name)
		}
		dev, err := vulkan.Open(vulkan.Options{GPU: name})
		if err != nil {
			notice(cmd.ErrOrStderr(), warning, fmt.Sprintf("%s: %v", name, err))
			continue
		}
		rows = append(rows, deviceRow(flag, dev.Info()))
		if err := dev.Close(); err != nil {
			return err
		}
	}
	if dev, err := opendevice.Open("opengl", opendevice.Options{}); err == nil {
		rows = append(rows, deviceRow("opengl", dev.Info()))
		if err := dev.Close(); err != nil {
			return err
		}
	} else if opendevice.HasOpenGL {
		notice(cmd.ErrOrStderr(), warning, err.Error())
	}
	for _, layout := range append([]string{""}, sim.Layouts()...) {
		dev, err := sim.Open(sim.Options{Layout: layout})
		if err != nil {
			return err
		}
		rows = append(rows, deviceRow(strings.TrimSuffix("sim:"+layout, ":"), dev.Info()))
		if err := dev.Close(); err != nil {
			return err
		}
	}
	fmt.Fprint(cmd.OutOrStdout(), text.Table("", "lrl", rows))
	return nil
}

func deviceRow(name string, info device.Info) []string {
	var heaps []string
	for _, h := range info.Heaps {
		if h.DeviceLocal {
			heaps = append(heaps, bytesize.Format(h.Size))
		}
	}
	return []string{name, strings.Join(heaps, " + "), text.Escape(info.Name)}
}
