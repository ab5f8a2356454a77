//go:build cgo

package viewer

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/spf13/pflag"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
)

// GLFW wants the main thread, and only an init function is sure to be on it.
func init() { runtime.LockOSThread() }

// Content is what a Program shows. It may also be an Annotator.
type Content interface {
	// Update fills in frame n, counted from 0. The Frame is as the last call left
	// it, but for its Quads. It is called between the Manager's frames.
	Update(f *Frame, n int) error
	Release() error
}

// Program is a command with the viewers' flags, overlay and leak report. Further
// flags may be defined on pflag.CommandLine before Main is called.
type Program struct {
	// Operands names the arguments that must follow the flags.
	Operands    []string
	NewRenderer func() Renderer
	NewContent  func(w *Window, operands []string) (Content, error)
	// DefaultProfile holds without --profile.
	DefaultProfile budget.Profile
	// Run, if set, takes the place of the Window, the Content and the overlay, for a
	// program that draws in its own way. It has closed its Manager when it returns.
	Run func(o Options) error

	// Frames and Screenshot are the flags of those names.
	Frames     int
	Screenshot string

	profile           string
	rules             []budget.Rule // of that profile
	size              windowSize
	validate, overlay bool
}

// The exit statuses are those of the resmgr command.
const (
	exitFinding = 1
	exitFailure = 2
)

// Main runs the program on the process's arguments, and exits.
func (p *Program) Main() {
	name := filepath.Base(os.Args[0])
	if err := p.parse(name); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		pflag.Usage()
		os.Exit(exitFailure)
	}

	var messages atomic.Int64
	options := Options{Title: name, Width: p.size.width, Height: p.size.height}
	if p.validate {
		options.OnMessage = func(message string) {
			messages.Add(1)
			fmt.Fprintln(os.Stderr, "validation:", message)
		}
	}
	err := p.run(options)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		if !errors.Is(err, resmgr.ErrLeaked) && !errors.Is(err, resmgr.ErrOverBudget) {
			os.Exit(exitFailure)
		}
	}
	if p.validate {
		fmt.Fprintf(os.Stderr, "Validation messages: %d.\n", messages.Load())
	}
	if err != nil || messages.Load() > 0 {
		os.Exit(exitFinding)
	}
	os.Exit(0)
}

func (p *Program) parse(name string) error {
	p.size = windowSize{960, 720}
	otherwise := "the device's size"
	if limit := p.DefaultProfile.VRAM.Limit; limit != 0 {
		otherwise = string(appendMiB(nil, limit)) + " of vram"
	}
	pflag.StringVar(&p.profile, "profile", "", "budgets and import settings, by a built-in `NAME` or a file (default: "+otherwise+")")
	pflag.IntVar(&p.Frames, "frames", 0, "exit after `N` frames (default: when the window is closed)")
	pflag.StringVar(&p.Screenshot, "screenshot", "", "write the last frame to a PNG `FILE`")
	pflag.Var(&p.size, "size", "the window's size")
	if p.Run == nil {
		p.Run = p.runInWindow
		pflag.BoolVar(&p.overlay, "overlay", true, "show the budgets")
	}
	pflag.BoolVar(&p.validate, "validate", false, "turn on the validation layer or debug output, and exit with 1 after any message")
	pflag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: %s [flags]", name)
		for _, operand := range p.Operands {
			fmt.Fprint(os.Stderr, " ", operand)
		}
		fmt.Fprint(os.Stderr, "\n\n", pflag.CommandLine.FlagUsages())
	}
	pflag.Parse()
	switch n := pflag.NArg(); {
	case n < len(p.Operands):
		return fmt.Errorf("%s is missing", p.Operands[n])
	case n > len(p.Operands):
		return fmt.Errorf("unexpected argument %q", pflag.Arg(len(p.Operands)))
	case p.Frames < 0:
		return fmt.Errorf("--frames is %d, and cannot be negative", p.Frames)
	}
	return nil
}

func (p *Program) run(o Options) (err error) {
	if o.Manager.Profile = p.DefaultProfile; p.profile != "" {
		if o.Manager.Profile, err = budget.LoadProfile(p.profile); err != nil {
			return err
		}
		p.rules = o.Manager.Profile.Rules
	}
	if err := p.Run(o); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "No leaks.")
	return nil
}

func (p *Program) runInWindow(o Options) error {
	w, err := Open(p.NewRenderer(), o)
	if err != nil {
		return err
	}
	return errors.Join(p.show(w), w.Close())
}

func (p *Program) show(w *Window) (err error) {
	// The targets come first, since Evictable content takes whatever is free.
	if err := w.fit(); err != nil {
		return err
	}
	content, err := p.NewContent(w, pflag.Args())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, content.Release()) }()
	overlay, err := NewOverlay(w.Manager)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, overlay.Release()) }()
	overlay.Annotator, _ = content.(Annotator)

	info := w.Device.Info()
	title, _, _ := strings.Cut(info.API+": "+info.Name, " (")
	var f Frame
	for n := 0; (p.Frames == 0 || n < p.Frames) && w.Poll(); n++ {
		f.Quads = nil
		if err := content.Update(&f, n); err != nil {
			return err
		}
		if p.overlay {
			if f.Quads, err = overlay.Quads(title); err != nil {
				return err
			}
		}
		if err := w.Draw(&f); err != nil {
			return err
		}
	}
	if p.Screenshot == "" {
		return nil
	}
	picture, err := w.Pixels()
	if err != nil {
		return err
	}
	return p.WriteScreenshot(picture)
}

// WriteScreenshot writes a picture to the file that --screenshot names.
func (p *Program) WriteScreenshot(picture image.Image) error {
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(p.Screenshot, file.Bytes(), 0o666)
}

// windowSize is the value of --size.
type windowSize struct{ width, height int }

func (s *windowSize) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

func (*windowSize) Type() string { return "WxH" }

func (s *windowSize) Set(text string) error {
	const largest = 16384
	_, err := fmt.Sscanf(text+"\n", "%dx%d\n", &s.width, &s.height)
	if err != nil || min(s.width, s.height) < 1 || max(s.width, s.height) > largest {
		return fmt.Errorf("want a width and a height from 1 to %d, such as 1280x720", largest)
	}
	return nil
}
