package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/daemon"
	"github.com/resmgr/resmgr/internal/daemon/monitor"
)

type daemonFlags struct {
	socket                          socketFlag
	profile, group, listen, reports string
	hosts                           []string
	maxReports                      int
	logFormat                       format
	logLevel                        slog.Level
}

func daemonCommand() *cobra.Command {
	var f daemonFlags
	cmd := &cobra.Command{
		Use:   "daemon",
		Short: "Share each GPU's memory fairly between programs",
		Long: `Share each GPU's memory fairly between the programs that join.

It stays in the foreground and logs to standard error. SIGHUP reads the profile
again. SIGINT and SIGTERM stop it, and its clients carry on within their leases.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.run,
	}
	f.socket.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.profile, "profile", "", "size each pool by the vram limit of this profile, a `NAME` or file (default the GPU's size)")
	flags.StringVar(&f.group, "group", "", "let this `GROUP` use the socket too")
	flags.StringVar(&f.listen, "listen", "", "serve a read-only page and /metrics on `ADDR`: a port on loopback, or HOST:PORT")
	flags.StringSliceVar(&f.hosts, "allow-host", nil, "another `NAME` by which --listen's server is reached")
	flags.StringVar(&f.reports, "report-dir", "", "the `FOLDER` for the reports of clients that have gone (default resmgr/reports in $XDG_STATE_HOME, or in the cache folder)")
	flags.IntVar(&f.maxReports, "max-reports", 100, "keep the latest `N` reports")
	f.logFormat.registerAs(cmd, "log-format", "the log's `FORMAT`: text or json", "text", "json")
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "the lowest `LEVEL` that is logged: debug, info, warn or error")
	complete(cmd, "profile", budget.Profiles(), cobra.ShellCompDirectiveDefault)
	complete(cmd, "log-level", []string{"debug", "info", "warn", "error"}, cobra.ShellCompDirectiveNoFileComp)
	return cmd
}

func (f *daemonFlags) run(cmd *cobra.Command, _ []string) error {
	switch {
	case f.maxReports < 1:
		return usageError(cmd, errors.New("--max-reports must be at least 1"))
	case len(f.hosts) > 0 && f.listen == "":
		return usageError(cmd, errors.New("--allow-host needs --listen"))
	}
	// These are caught before the socket appears, which is when others may send them.
	stops, reloads := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stops, os.Interrupt, syscall.SIGTERM)
	signal.Notify(reloads, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE) // a log that nobody reads any more is no reason to stop
	defer signal.Stop(stops)
	defer signal.Stop(reloads)

	log := f.logger(cmd)
	config, err := f.config(log)
	if err != nil {
		return err
	}
	var web *monitor.Server
	if f.listen != "" {
		if web, err = monitor.Listen(f.listen, f.hosts, log); err != nil {
			return fmt.Errorf("--listen %s: %w", f.listen, err)
		}
		defer web.Close()
	}
	d, err := daemon.Listen(config)
	if err != nil {
		return err
	}
	failed := make(chan error, 2)
	go func() { failed <- d.Serve() }()
	if web != nil {
		kernel := thisKernel()
		go func() { failed <- web.Serve(func() *monitor.Status { return kernel.Extend(d.Status()) }) }()
		log.Info("serving the page and the metrics", "url", web.URL())
		if !web.Loopback() {
			log.Warn("whoever can reach this address can read programs' names and sizes", "url", web.URL())
		}
	}
	for {
		select {
		case <-reloads:
			if err := f.reload(d, log); err != nil {
				log.Error("reload failed, so the settings stay as they were", "error", err)
			}
		case sig := <-stops:
			log.Info("stopping", "signal", sig.String())
			signal.Stop(stops) // so that a second one ends the process at once
			return d.Close()
		case err := <-failed:
			return errors.Join(err, d.Close())
		}
	}
}

func (f *daemonFlags) logger(cmd *cobra.Command) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.logLevel}
	if f.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options))
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options))
}

// config reads the profile afresh.
func (f *daemonFlags) config(log *slog.Logger) (daemon.Config, error) {
	config := daemon.Config{Socket: f.socket.path(), Group: f.group, ReportDir: f.reports, MaxReports: f.maxReports, Log: log}
	if f.profile == "" {
		return config, nil
	}
	profile, err := budget.LoadProfile(f.profile)
	config.Capacity = cmp.Or(profile.VRAM.Limit, profile.Unified)
	return config, err
}

func (f *daemonFlags) reload(d *daemon.Daemon, log *slog.Logger) error {
	config, err := f.config(log)
	if err != nil {
		return err
	}
	return d.Reload(config)
}
