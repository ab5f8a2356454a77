package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/internal/base/whole"
	"github.com/resmgr/resmgr/internal/interpose"
	"github.com/resmgr/resmgr/internal/interpose/ebitenwatch"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/registry"
	"github.com/resmgr/resmgr/report"
)

var failKinds = []string{"leak", "budget", "alive", "growing", "duplicate"}

type runFlags struct {
	profiles, failOn, skip          []string
	report, format, trace, suppress string
	enforce, quiet, noPreload       bool
	thumbnails                      bool
	socket                          socketFlag
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARGS...]",
		Short: "Watch any Vulkan or OpenGL program for leaks, and against a budget",
		Long: `Run a Vulkan or OpenGL program, unmodified, and report its GPU memory on standard error
when it exits, crashes or is killed. Its child processes are watched too. Linux only.

What is alive when its device or context is destroyed is a leak. What is alive because
the program just exited is listed apart. Build with -g to get files and lines.

Exit status: the program's. If that is 0, it becomes 1 for a finding that --fail-on names,
and 2 if --fail-on could not judge or a report could not be written. 2 if the program did not start.`,
		Example: `  resmgr run -- ./game --level 3
  resmgr run --profile steam-deck --fail-on leak,budget --report run.html -- ./game
  resmgr run --profile desktop-2gb --enforce -- ./game
  resmgr run --priority 4 --minimum 512MiB -- ./editor`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "" {
				return usageError(cmd, errors.New("name the program to run, after --"))
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringArrayVar(&f.profiles, "profile", nil, "the budgets, as a built-in `NAME` or a TOML file (default: $"+profileVariable+", or the device's own size)")
	flags.BoolVar(&f.enforce, "enforce", false, "show the program the profile's heap sizes, and give it out-of-memory errors past them or past its lease from a daemon")
	flags.StringSliceVar(&f.failOn, "fail-on", nil, "turn a status of 0 into 1 for these `KINDS`: leak, budget, alive (at exit), growing, duplicate")
	flags.StringVar(&f.report, "report", "", "write the report to `FILE` too")
	flags.StringVar(&f.format, "format", "", "the `FORMAT` of --report, or else of standard error: text, json, html, pprof or csv (default: by the file's name, else json)")
	flags.StringVar(&f.trace, "trace", "", "record a trace in `FILE`")
	flags.StringVar(&f.suppress, "suppress", "", "excuse the leaks that match a pattern in `FILE`")
	flags.StringArrayVar(&f.skip, "skip", nil, "report the caller of a function, file or module that matches `PATTERN`, as of a wrapper; may be repeated")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print only leaks, duplicates, findings and overspent budgets")
	flags.BoolVar(&f.noPreload, "no-preload", false, "preload nothing, and so watch Vulkan alone")
	flags.BoolVar(&f.thumbnails, "thumbnails", false, "give the page, the JSON report and the trace a small picture of each texture")
	f.socket.register(cmd)
	registerClaim(cmd)
	complete(cmd, "profile", budget.Profiles(), cobra.ShellCompDirectiveDefault)
	complete(cmd, "fail-on", failKinds, cobra.ShellCompDirectiveNoFileComp)
	complete(cmd, "format", reportFormats, cobra.ShellCompDirectiveNoFileComp)
	return cmd
}

func (f *runFlags) check() error {
	for i, kind := range f.failOn {
		if f.failOn[i] = strings.ToLower(strings.TrimSpace(kind)); !slices.Contains(failKinds, f.failOn[i]) {
			return fmt.Errorf("--fail-on %q: %s", kind, text.Suggest(kind, failKinds))
		}
	}
	switch {
	case f.format != "" && reportWriters[f.format] == nil:
		return fmt.Errorf("unknown format %q: %s", f.format, text.Suggest(f.format, reportFormats))
	case f.format == "pprof" && f.report == "":
		return errors.New("a pprof profile is binary: give --report FILE")
	}
	return nil
}

func (f *runFlags) options(cmd *cobra.Command, args []string) (interpose.Options, error) {
	opt := interpose.Options{
		Command: args, Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Enforce: f.enforce, NoPreload: f.noPreload, Socket: f.socket.path(),
		Thumbnails: f.thumbnails,
		Warn:       func(message string) { notice(cmd.ErrOrStderr(), warning, message) },
	}
	if err := f.check(); err != nil {
		return opt, usageError(cmd, err)
	}
	profiles, err := loadProfiles(f.profiles)
	if err != nil {
		return opt, err
	}
	if len(profiles) > 1 {
		return opt, usageError(cmd, errors.New("a run takes one profile"))
	}
	if opt.Claim, err = readClaim(cmd); err != nil {
		return opt, usageError(cmd, err)
	}
	opt.Env = withClaim(cmd, opt.Env)
	if opt.Profile = profiles[0]; f.enforce && opt.Profile.VRAM.Limit|opt.Profile.Unified == 0 && !daemonAnswers(cmd.Context(), opt.Socket) {
		return opt, usageError(cmd, fmt.Errorf("--enforce needs a --profile that limits vram, or a daemon, and none answers on %s", opt.Socket))
	}
	if opt.Skip, err = symbols.ParsePatterns(f.skip); err != nil {
		return opt, usageError(cmd, fmt.Errorf("--skip: %w", err))
	}
	if f.suppress != "" {
		opt.Suppressions, err = symbols.LoadSuppressions(f.suppress)
	}
	return opt, err
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	opt, err := f.options(cmd, args)
	if err != nil {
		return err
	}
	reportFile, err := reserveResult(f.report)
	if err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	if reportFile != nil {
		defer reportFile.Close()
	}
	traceFile, err := reserveOutput(f.trace)
	if err != nil {
		return fmt.Errorf("--trace: %w", err)
	}
	defer traceFile.close()
	if sameFile(f.report, f.trace) {
		return usageError(cmd, errors.New("--report and --trace name one file"))
	}
	if traceFile != nil {
		opt.Trace = traceFile
	}
	// Else a reader of standard error that has gone would end this process, and lose the program's status.
	// To ignore the signal would make the program ignore it too.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	defer collectOften()()
	result, err := interpose.Run(cmd.Context(), opt)
	if err != nil {
		return err
	}

	stderr := cmd.ErrOrStderr()
	if result.Report == nil {
		discard(f.report)
		discard(f.trace)
		if !result.Incomplete {
			notice(stderr, warning, text.Name(args[0])+" used neither Vulkan nor OpenGL, so there is no report\n"+
				"A program is not seen if it is setuid or sandboxed, clears its environment, is built for another architecture, or is under another resmgr run.")
		}
	} else if err = f.print(stderr, reportFile, result.Report); err != nil {
		notice(stderr, failure, "writing the report: "+err.Error())
	}
	switch {
	case result.Status != 0:
		return childStatus{result.Status, result.Signal}
	case err != nil:
		return errInput
	}
	return f.judge(stderr, result)
}

func (f *runFlags) print(stderr io.Writer, file *whole.File, s *report.Snapshot) (err error) {
	onScreen := cmp.Or(f.format, "text")
	if file != nil {
		onScreen = "text"
		if err = reportWriters[cmp.Or(f.format, reportfile.FormatOf(f.report), "json")](file, s); err == nil {
			err = file.Commit()
		}
	}
	write := reportWriters[onScreen]
	// Findings leave out what is alive at exit, which must be shown if it is to fail the run.
	if f.quiet && onScreen == "text" && !slices.Contains(f.failing(s), "alive") {
		write = func(w io.Writer, s *report.Snapshot) error { return s.WriteFindings(w) }
	}
	if shown := write(stderr, s); !errors.Is(shown, syscall.EPIPE) {
		err = cmp.Or(err, shown)
	}
	return err
}

// failing returns those of --fail-on's kinds that were found.
func (f *runFlags) failing(s *report.Snapshot) []string {
	found := map[string]bool{
		"leak": len(s.Leaks) > 0, "budget": !s.Fits, "alive": len(s.Run.AliveAtExit) > 0, "duplicate": len(s.Duplicates) > 0,
		"growing": slices.ContainsFunc(s.Findings, func(f report.Finding) bool { return f.Kind == report.Growing }),
	}
	return slices.DeleteFunc(slices.Clone(f.failOn), func(kind string) bool { return !found[kind] })
}

// judge applies --fail-on to a program that has succeeded. A gate that saw nothing does not pass.
func (f *runFlags) judge(stderr io.Writer, r *interpose.Result) error {
	switch s := r.Report; {
	case len(f.failOn) == 0:
	case s == nil || s.CutOff:
		notice(stderr, failure, "--fail-on cannot judge a program that was not watched to its end")
		return errInput
	case len(f.failing(s)) > 0:
		return errFinding
	case slices.Contains(f.failOn, "growing") && s.Frame < registry.GrowthFrames:
		notice(stderr, failure, fmt.Sprintf("--fail-on cannot judge growth: it takes %d frames to show, and the program drew %d", registry.GrowthFrames, s.Frame))
		return errInput
	default:
		f.qualify(stderr, s)
	}
	return nil
}

// qualify warns of what a gate that has passed could not see.
func (f *runFlags) qualify(stderr io.Writer, s *report.Snapshot) {
	if slices.Contains(f.failOn, "duplicate") && s.Transfers.Uploaded == 0 {
		notice(stderr, warning, "no upload was seen, so no content was compared for duplicates")
	}
	if slices.Contains(f.failOn, "growing") && slices.Contains(s.Run.NotChecked, report.Unchecked{What: ebitenwatch.Unchecked}) {
		notice(stderr, warning, "--fail-on growing does not see "+ebitenwatch.Unchecked+": use --fail-on budget, with a --profile")
	}
}

// childStatus is the end of a program that did not succeed, and becomes this one's.
type childStatus struct{ status, signal int }

func (c childStatus) Error() string { return fmt.Sprintf("exit status %d", c.status) }

func (c childStatus) exit() int {
	if c.signal != 0 {
		interpose.DieBy(c.signal)
	}
	return c.status
}
