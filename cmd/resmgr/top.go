package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/internal/daemon/monitor"
	"github.com/resmgr/resmgr/internal/daemon/monitor/top"
)

func topCommand() *cobra.Command {
	var (
		socket   socketFlag
		interval time.Duration
	)
	cmd := &cobra.Command{
		Use:   "top",
		Short: "Watch the daemon's clients in the terminal",
		Long: `Watch the daemon's clients in the terminal. With no daemon, it waits for one.

The arrows, j and k, Page Up and Page Down scroll; g and G go to the ends; q quits.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if interval < 50*time.Millisecond {
				return usageError(cmd, errors.New("--interval must be at least 50ms"))
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			kernel := thisKernel()
			return top.Run(ctx, top.Options{
				In: os.Stdin, Out: os.Stdout, Interval: interval, Color: colorAllowed(),
				Fetch: func(ctx context.Context) (*monitor.Status, error) { return socket.fetch(ctx, kernel) },
			})
		},
	}
	socket.register(cmd)
	cmd.Flags().DurationVar(&interval, "interval", 500*time.Millisecond, "the `TIME` between readings")
	return cmd
}
