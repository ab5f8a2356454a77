package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/backend"
	"github.com/resmgr/resmgr/internal/text"
)

// format is the value of --format.
type format string

var formats = []string{"text", "json"}

func (f *format) register(cmd *cobra.Command) {
	*f = "text"
	cmd.Flags().Var(f, "format", "the report's `FORMAT`: text or json")
	complete(cmd, "format", formats, cobra.ShellCompDirectiveNoFileComp)
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(s string) error {
	if !slices.Contains(formats, s) {
		return errors.New(text.Suggest(s, formats))
	}
	*f = format(s)
	return nil
}

// printable is a result that has both formats.
type printable interface {
	WriteText(io.Writer) error
	WriteJSON(io.Writer) error
}

func (f *format) write(cmd *cobra.Command, s printable) error {
	if *f == "json" {
		return s.WriteJSON(cmd.OutOrStdout())
	}
	if *f == "html" {
		return writePage(cmd.OutOrStdout(), s)
	}
	return s.WriteText(cmd.OutOrStdout())
}

// prose is where sentences about the result go: beside a text report, and out of the way of any other.
func (f *format) prose(cmd *cobra.Command) io.Writer {
	if *f != "text" {
		return cmd.ErrOrStderr()
	}
	return cmd.OutOrStdout()
}

// deviceFlags are --device and --validate.
type deviceFlags struct {
	name     string
	validate bool
}

func (f *deviceFlags) register(cmd *cobra.Command, byDefault string) {
	cmd.Flags().StringVar(&f.name, "device", byDefault, "the `DEVICE`: auto, vulkan, vulkan:GPU, opengl, sim or sim:LAYOUT")
	cmd.Flags().BoolVar(&f.validate, "validate", false, "turn on Vulkan's validation layer or OpenGL's debug output; any message is a finding")
	complete(cmd, "device", backend.Names(), cobra.ShellCompDirectiveNoFileComp)
}

// with runs work on the device and closes it. It prints the driver's messages, and counts them.
func (f *deviceFlags) with(cmd *cobra.Command, opt sim.Options, work func(*device.Device) error) (messages int, err error) {
	dev, err := backend.Open(f.name, backend.Options{Sim: opt, Validate: f.validate})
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
