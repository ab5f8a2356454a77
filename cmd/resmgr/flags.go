package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/cli/opendevice"
	"github.com/resmgr/resmgr/internal/daemon/wire"
)

const profileVariable = "RESMGR_PROFILE"

// loadProfiles reads the values of --profile, and returns at least one profile.
func loadProfiles(values []string) ([]budget.Profile, error) {
	from := ""
	if env := strings.TrimSpace(os.Getenv(profileVariable)); len(values) == 0 && env != "" {
		values, from = []string{env}, profileVariable+": "
	}
	// Every Manager would put the variable in place of the profile that is being judged.
	if err := os.Unsetenv(profileVariable); err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return []budget.Profile{{}}, nil
	}
	var profiles []budget.Profile
	for _, value := range values {
		names := []string{value}
		if _, err := os.Stat(value); err != nil {
			names = strings.Split(value, ",")
		}
		// An empty name, as from an unset variable, is an error: it must not pass for no limit.
		for _, name := range names {
			p, err := budget.LoadProfile(strings.TrimSpace(name))
			if err != nil {
				return nil, fmt.Errorf("%s%w", from, err)
			}
			if !slices.ContainsFunc(profiles, func(q budget.Profile) bool { return reflect.DeepEqual(p, q) }) {
				profiles = append(profiles, p)
			}
		}
	}
	return profiles, nil
}

// socketFlag is --socket.
type socketFlag struct{ given string }

func (f *socketFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.given, "socket", "", "the daemon's socket `PATH` (default $RESMGR_SOCKET, or resmgr.sock in $XDG_RUNTIME_DIR or the cache folder)")
}

func (f *socketFlag) path() string {
	if f.given == "" {
		return wire.DefaultSocket()
	}
	return f.given
}

// deviceFlags are --device and --validate.
type deviceFlags struct {
	name     string
	validate bool
}

func (f *deviceFlags) register(cmd *cobra.Command, byDefault string) {
	cmd.Flags().StringVar(&f.name, "device", byDefault, "the `DEVICE`: auto, vulkan, vulkan:GPU, opengl, sim, sim:LAYOUT or sim:FILE")
	cmd.Flags().BoolVar(&f.validate, "validate", false, "turn on Vulkan's validation layer or OpenGL's debug output; any message is a finding")
	complete(cmd, "device", opendevice.Names(), cobra.ShellCompDirectiveNoFileComp)
}

// with runs work on the device and closes it. It prints the driver's messages, and counts them.
func (f *deviceFlags) with(cmd *cobra.Command, opt sim.Options, work func(*device.Device) error) (messages int, err error) {
	dev, err := opendevice.Open(f.name, opendevice.Options{Sim: opt, Validate: f.validate})
	if err != nil {
		return 0, err
	}
	if dev.Fallback != nil {
		notice(cmd.ErrOrStderr(), warning, fmt.Sprintf("using the simulator: %v", dev.Fallback))
		f.name = "sim" // so that a command which opens it again warns once
	}
	err = errors.Join(work(dev.Device), dev.Close())
	all := dev.Messages()
	for _, message := range all {
		notice(cmd.ErrOrStderr(), invalid, message)
	}
	return len(all), err
}

// summarize ends the prose of a run with what validation found.
func (f *deviceFlags) summarize(w io.Writer, messages int) {
	if f.validate {
		fmt.Fprintf(w, "Validation gave %s.\n", text.Count(messages, "message"))
	}
}

func complete(cmd *cobra.Command, flag string, words []string, directive cobra.ShellCompDirective) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, directive)))
}
