package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/monitor"
)

const statusTimeout = 3 * time.Second

func daemonStatusCommand() *cobra.Command {
	var (
		socket socketFlag
		output format
	)
	cmd := &cobra.Command{
		Use:               "status",
		Short:             "Show who holds what of the GPUs that the daemon shares",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := socket.fetch(cmd.Context(), thisKernel())
			if err != nil {
				return err
			}
			return output.write(cmd, status)
		},
	}
	socket.register(cmd)
	output.register(cmd)
	return cmd
}

// Windows' sockets have errors of their own: WSAECONNREFUSED, and WSAENETDOWN for a path whose folder is missing.
const winsockRefused, winsockNoFolder = syscall.Errno(10061), syscall.Errno(10050)

func thisKernel() *monitor.Kernel { return &monitor.Kernel{Root: os.DirFS("/")} }

func (f *socketFlag) fetch(ctx context.Context, kernel *monitor.Kernel) (*monitor.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status, err := daemon.FetchStatus(ctx, f.path())
	switch {
	case err == nil:
		return kernel.Extend(status), nil
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, winsockRefused) || errors.Is(err, winsockNoFolder):
		return nil, fmt.Errorf("no daemon is running on %s; start one with `resmgr daemon`", f.path())
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("permission to use %s is denied; its owner can share it with `resmgr daemon --group`", f.path())
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("the daemon on %s gave no answer in %v; it may be stopped", f.path(), statusTimeout)
	}
	return nil, err
}
