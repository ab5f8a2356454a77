package registry

import "github.com/resmgr/resmgr/report"

const maxSamples = 512

// timeline keeps a run of any length in a bounded number of samples, by merging
// neighbours. A merged sample has the higher use, and the later totals.
type timeline struct {
	samples []report.Sample
	stride  int // frames to a sample
	filled  int // frames in the last sample
	last    report.Sample
}

func merge(early, late report.Sample) report.Sample {
	late.VRAM, late.RAM = max(early.VRAM, late.VRAM), max(early.RAM, late.RAM)
	return late
}

func (t *timeline) add(s report.Sample) {
	if t.last = s; t.samples == nil {
		t.samples, t.stride, t.filled = make([]report.Sample, 0, maxSamples), 1, 1
	}
	if n := len(t.samples); t.filled < t.stride {
		t.samples[n-1] = merge(t.samples[n-1], s)
		t.filled++
		return
	}
	if len(t.samples) == maxSamples {
		for i := range maxSamples / 2 {
			t.samples[i] = merge(t.samples[2*i], t.samples[2*i+1])
		}
		t.samples, t.stride = t.samples[:maxSamples/2], 2*t.stride
	}
	t.samples, t.filled = append(t.samples, s), 1
}

// EndFrame counts a frame, and sends its events to the sinks. A sample that repeats the last frame's number only adds to the timeline.
func (r *Registry) EndFrame(s report.Sample) {
	r.catchUp()
	before := r.frame
	r.frame = uint32(s.Frame)
	if r.timeline.add(s); r.frame != before && r.frame%growthPeriod == 0 {
		r.watchSites()
	}
	if r.Recording() {
		r.logDeferred() // they belong to this frame
		r.log.Frame(&s)
		r.FlushTrace()
	}
}
