package view

import (
	"cmp"
	"io"

	"github.com/google/pprof/profile"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// WritePprof writes the resources by the stack that made them, for `go tool
// pprof`. Its sample types are "vram", the default, and "ram", which sum the
// Bytes of the resources that are there, and "resources", which counts all.
// Samples are tagged with name, category, kind and format.
func WritePprof(w io.Writer, s *report.Snapshot) error {
	if s == nil {
		return errNoSnapshot
	}
	b := builder{locations: map[report.Frame]*profile.Location{}, functions: map[report.Frame]*profile.Function{}}
	b.SampleType = []*profile.ValueType{{Type: "resources", Unit: "count"}, {Type: "ram", Unit: "bytes"}, {Type: "vram", Unit: "bytes"}}
	b.DefaultSampleType = "vram"
	// The mapping says that all is symbolised, so that pprof looks for no executable.
	b.Mapping = []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	for i := range s.Resources {
		r := &s.Resources[i]
		sample := &profile.Sample{Value: []int64{1, 0, 0}, Label: map[string][]string{}}
		switch r.Where {
		case report.RAM:
			sample.Value[1] = int64(r.Bytes)
		case report.VRAM:
			sample.Value[2] = int64(r.Bytes)
		}
		for tag, value := range map[string]string{"name": r.Name, "category": r.Category, "kind": string(r.Kind), "format": r.Format} {
			if value != "" {
				sample.Label[tag] = []string{text.EscapeWhole(value)}
			}
		}
		stack := stackOf(s, r)
		if len(stack) == 0 {
			stack = []report.Frame{{Func: cmp.Or(r.Name, "unnamed")}, {Func: cmp.Or(r.Category, "no category")}}
		}
		for _, f := range stack {
			sample.Location = append(sample.Location, b.location(f))
		}
		b.Sample = append(b.Sample, sample)
	}
	return b.Write(w)
}

type builder struct {
	profile.Profile
	locations map[report.Frame]*profile.Location
	functions map[report.Frame]*profile.Function // by frames without a line
}

func (b *builder) location(f report.Frame) *profile.Location {
	if l := b.locations[f]; l != nil {
		return l
	}
	key := report.Frame{Func: f.Func, File: f.File}
	fn := b.functions[key]
	if fn == nil {
		fn = &profile.Function{ID: uint64(len(b.Function) + 1), Name: text.EscapeWhole(f.Func), Filename: text.EscapeWhole(f.File)}
		b.functions[key], b.Function = fn, append(b.Function, fn)
	}
	l := &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Line: []profile.Line{{Function: fn, Line: int64(f.Line)}}}
	b.locations[f], b.Location = l, append(b.Location, l)
	return l
}
