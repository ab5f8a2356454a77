package resmgr

import (
	"cmp"
	"io"
	"math"
	"time"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/engine"
	"github.com/resmgr/resmgr/internal/memory"
)

// Options configures a Manager. The zero value of each field is a sound default.
type Options struct {
	// Profile holds the budgets. The default is the device's own size, which on an
	// integrated GPU with a small carve-out includes the RAM that it shares. The
	// environment variable RESMGR_PROFILE, a name or a file, outranks it.
	Profile budget.Profile
	// FramesInFlight is how many frames the GPU may have yet to finish, counting
	// the one that BeginFrame opens. The default is 2.
	FramesInFlight int
	// Bindless is for a program that keeps native objects, as in a table of descriptors. They
	// then change in BeginFrame alone, and Changed lists each, so nothing needs Use in every frame.
	// A call that would have evicted gives ErrPending, and the next frames make its room.
	Bindless bool
	// BlockSize fixes the size of blocks. By default they start small and grow to
	// 1/32 of the budget, at most 256 MiB. They shrink near the limit either way.
	BlockSize uint64
	// StagingSize is the memory that transfers pass through, charged to the
	// budget of its heap. The default is 1/64 of the smaller budget, at most 64 MiB.
	StagingSize uint64
	// FeedbackSize is the size of the buffer that UseFeedback gives, a multiple of 4 KiB up to 16 MiB.
	// It has 4 bytes for each FeedbackID and a bit for each tile. The default is 256 KiB.
	FeedbackSize uint64
	// AtlasSize is the memory of the atlas that the virtual textures of one format share, where they are
	// not sparse. The default is half of the VRAM that can be had when the first is made, at most 256 MiB.
	AtlasSize uint64
	// AlwaysStage sends a new buffer's content through staging even where the
	// host could write it in place, as on a discrete GPU without a resizable BAR.
	AlwaysStage bool
	// MoveBytesPerFrame bounds the copies with which BeginFrame defragments
	// Movable resources, though one larger resource may move alone. The default is 16 MiB.
	MoveBytesPerFrame uint64
	// Timeout bounds each wait for the GPU or for a Source. The default is 30 seconds.
	Timeout time.Duration
	// TraceReleases has the error for a stale handle say where it was released or
	// moved, for the latest 16,384. It costs each release a stack.
	TraceReleases bool
	// SpillDir is the folder for the file that takes evicted content which has no
	// Source and no room in RAM. The default is the user's cache folder.
	SpillDir string
	// OnPressure, if set, is called at the end of a BeginFrame that found memory
	// short, on the render thread. It may make any call, and release things.
	OnPressure func(Pressure)
	// Report is where Close writes its findings. The default is standard error.
	Report io.Writer
	// ReportFile, if set, gets the whole report at Close: as text if its name ends
	// in .txt, as a page if in .html, and else as JSON. RESMGR_REPORT outranks it.
	ReportFile string
	// TraceFile, if set, gets every event as it happens, for `resmgr report` and
	// `resmgr replay`. RESMGR_TRACE outranks it.
	TraceFile string
	// Sharing, if set, joins the daemon that shares the GPU between programs, now
	// or whenever one runs. So does setting RESMGR_SOCKET.
	Sharing *Sharing
}

// resolve checks the options, and fills in their defaults. A device that is alone shares only if asked to.
func (o *Options) resolve(alone bool) (engine.Options, error) {
	switch {
	case o.FramesInFlight < 0:
		return engine.Options{}, invalid("FramesInFlight", "%d is negative", o.FramesInFlight)
	case o.Timeout < 0:
		return engine.Options{}, invalid("Timeout", "%v is negative", o.Timeout)
	case o.StagingSize != 0 && (o.StagingSize < engine.MinStaging || o.StagingSize > math.MaxInt32):
		return engine.Options{}, invalid("StagingSize", "%s is not between 4 KiB and 2 GiB", bytesize.Format(o.StagingSize))
	case o.FeedbackSize%(4<<10) != 0 || o.FeedbackSize > 16<<20:
		return engine.Options{}, invalid("FeedbackSize", "%d is not a multiple of 4 KiB up to 16 MiB", o.FeedbackSize)
	case o.AtlasSize != 0 && (o.AtlasSize < 256<<10 || o.AtlasSize > 8<<30):
		return engine.Options{}, invalid("AtlasSize", "%s is not between 256 KiB and 8 GiB", bytesize.Format(o.AtlasSize))
	}
	sharing, err := o.Sharing.resolve(alone)
	return engine.Options{
		FramesInFlight: cmp.Or(o.FramesInFlight, 2), Timeout: cmp.Or(o.Timeout, 30*time.Second),
		StagingSize: o.StagingSize, AlwaysStage: o.AlwaysStage, MoveBytesPerFrame: cmp.Or(o.MoveBytesPerFrame, 16<<20),
		AtlasSize: o.AtlasSize, TraceReleases: o.TraceReleases, Bindless: o.Bindless, SpillDir: o.SpillDir, Sharing: sharing,
		FeedbackSize: cmp.Or(o.FeedbackSize, 256<<10),
		Outputs:      memory.Outputs{Trace: o.TraceFile, Report: o.ReportFile},
	}, err
}
