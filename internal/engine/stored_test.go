package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	reportfile "github.com/resmgr/resmgr/internal/record/file"
	"github.com/resmgr/resmgr/internal/record/trace"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// The files of testdata/v1 and v2 never change. If these tests fail, users' files have stopped opening.

func TestProfileOfVersion1(t *testing.T) {
	p, err := budget.LoadProfile("../../testdata/v1/profile.toml")
	got := fmt.Sprintln(p.Name, p.Layout, p.VRAM.Limit, p.RAM.Limit, p.MaxTextureSize, p.UploadPerFrame)
	if err != nil || got != "handheld steam-deck 16777216 33554432 2048 1048576\n" || p.RAM.AtLimit != budget.Fail ||
		!slices.Contains(p.Formats, pixel.RGBA8) ||
		!slices.Equal(p.Categories, []budget.Category{{Name: "terrain", Percent: 50}, {Name: "ui", Budget: budget.Budget{Limit: 2 * MiB}}}) ||
		!slices.Equal(p.Reserved, []budget.Reservation{{Name: "engine", Bytes: 4 * MiB, RAM: true}}) {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestRulesOfVersion1(t *testing.T) {
	p, err := budget.LoadProfile("../../testdata/v1/rules.toml")
	want := []budget.Rule{
		{Match: []string{"*.png", "*.tga"}, Category: "art", Format: pixel.BC7, MaxSize: 2048},
		{Slots: []string{"normal", "clearcoatNormalTexture"}, Channels: 2, Linear: true},
		{Match: []string{"ui/**"}, NoMips: true, Convert: true, Decompress: true},
		{Match: []string{"wip"}, Ignore: true},
	}
	if err != nil || fmt.Sprint(p.Rules) != fmt.Sprint(want) {
		t.Errorf("%+v, %v", p.Rules, err)
	}
}

func TestReportAndTraceOfVersion1(t *testing.T) {
	for _, name := range []string{"report.json", "run.trace"} {
		s, err := reportfile.Open("../../testdata/v1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		got := append(accusations(s), fmt.Sprintln(s.Profile, s.Device.API, s.Fits, s.CutOff, s.Frame, len(s.Timeline), s.Budgets[0].Limit, s.Budgets[0].Peak, s.Transfers.Evicted))
		for _, r := range s.Resources {
			got = append(got, fmt.Sprintln(r.Name, r.Aliases, r.Kind, r.Bytes, r.Format, r.Width, s.Stacks[r.Stack][0].Line))
		}
		want := []string{
			"leaked memory raw ×1 main.go:41",
			"leaked retain of buffer mesh ×1 main.go:46",
			"leaked texture icon copy ×1 main.go:40",
			"leaked texture icon ×1 main.go:38",
			"outlived-scope mesh ×1 main.go:46",
			"reupload mesh ×2 main.go:46",
			"shared content icon+icon copy ×1 main.go:40",
			"handheld sim true false 24 24 16777216 8437760 10092544\n",
			"icon [icon copy] texture 16384 R8G8B8A8_UNORM 64 38\n",
			"raw [] memory 4096  0 41\n",
			"mesh [] buffer 1024  0 46\n",
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n%q\nwant\n%q", name, got, want)
		}
	}
}

func TestRunOfVersion1(t *testing.T) {
	for api, want := range map[string][]string{
		"vulkan": {
			"leaked buffer buffer 3+buffer 4+buffer 5 ×3 vkplay.c:82",
			"leaked memory memory 2 ×1 vkplay.c:77",
			"refused vkAllocateMemory ×1 vkplay.c:151",
			"vulkan false false 0 8388608 4 0\n",
			"./vkplay 1 1 1 {vkAllocateMemory 3}\n",
			"alive [memory 3] 2097152 151\n",
		},
		"opengl": {
			"content a+b ×2 glplay.c:187",
			"leaked buffer again ×1 glplay.c:189",
			"leaked buffer buffer 2+buffer 3+buffer 4 ×3 glplay.c:156",
			"leaked texture a ×1 glplay.c:136",
			"leaked texture b ×1 glplay.c:187",
			"leaked texture hero ×1 glplay.c:152",
			"leaked texture renderbuffer 1 ×1 glplay.c:161",
			"reupload again ×3 glplay.c:190",
			"opengl true false 5 410964 8 24576\n",
			"./glplay 1 0 0 {eglCreateContext 1}\n",
		},
	} {
		for _, name := range []string{api + ".json", api + ".trace"} {
			s, err := reportfile.Open("../../testdata/v1/run/" + name)
			if err != nil || s.Run == nil {
				t.Fatalf("%s: no run: %v", name, err)
			}
			got := append(accusations(s),
				fmt.Sprintln(s.Device.API, s.Fits, s.CutOff, s.Frame, s.Budgets[0].Peak, len(s.Resources), s.Transfers.Redundant),
				fmt.Sprintln(s.Run.Command[0], s.Run.Processes, s.Run.Refused, s.Run.Suppressed, s.Run.Calls[0]))
			for _, l := range s.Run.AliveAtExit {
				got = append(got, fmt.Sprintln("alive", l.Names, l.Bytes, l.Stack[0].Line))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s:\n%q\nwant\n%q", name, got, want)
			}
		}
	}
}

// A kind of event that no stored trace has could change unnoticed.
func TestTracesOfVersion1HaveEveryEvent(t *testing.T) {
	seen := map[trace.Kind]bool{}
	for _, name := range []string{"run.trace", "run/vulkan.trace", "run/opengl.trace"} {
		data, err := os.ReadFile("../../testdata/v1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		r, err := trace.NewReader(bytes.NewReader(data))
		for err == nil {
			var e trace.Event
			if err = r.Next(&e); err == nil {
				seen[e.Kind] = true
			}
		}
		if !errors.Is(err, io.EOF) {
			t.Fatalf("%s: %v", name, err)
		}
	}
	for kind := trace.Stack; kind <= trace.Rewrite; kind++ {
		if !seen[kind] {
			t.Errorf("no stored trace has an event of kind %d", kind)
		}
	}
}

func TestSuppressionsOfVersion1(t *testing.T) {
	s, err := symbols.LoadSuppressions("../../testdata/v1/run/known.supp")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name string
		call symbols.Call
		want bool
	}{
		{name: "hero", want: true},
		{name: "hero/mesh"},
		{name: "atlas #2", want: true},
		{name: "atlas #3"},
		{call: symbols.Call{Frame: report.Frame{Func: "ui::FontCache::grow"}}, want: true},
		{call: symbols.Call{Module: "/usr/lib/libthirdparty.so.1"}, want: true},
		{call: symbols.Call{Frame: report.Frame{File: "src/render.c", Line: 120}}, want: true},
		{call: symbols.Call{Frame: report.Frame{File: "src/render.c", Line: 1200}}},
	} {
		if got := s.Match([]string{c.name}, []symbols.Call{c.call}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestReportAndTraceOfVersion2(t *testing.T) {
	for _, name := range []string{"report.json", "run.trace"} {
		s, err := reportfile.Open("../../testdata/v2/" + name)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, r := range s.Resources {
			got = append(got, fmt.Sprint(r.Name, " ", r.Bytes, r.ContentBytes, r.Internal, r.Virtual, r.Atlas))
		}
		want := []string{
			"sparse 1443840 5592404 false &{true 128 128 [{8 8 12 4 0 8 6 2 6} {4 4 6 0 0 0 3 1 3} {2 2 2 0 0 0 2} {1 1 1 0 0 0 1}]} <nil>",
			"slotted 1050624 11184808 false &{false 128 128 [{8 8 7 4 0 75 3 4 4} {4 4 4 0 0 17 2 2 2} {2 2 2 0 0 4 2} {1 1 1 0 0 1 1}]} <nil>",
			"viewed 16384 16384 false <nil> <nil>",
			"mapped 960 960 false <nil> <nil>",
			"atlas of R8G8B8A8_UNORM 0 1048576 true <nil> &{1048576 16 0}",
		}
		if !slices.Equal(got, want) || len(s.Leaks) != 4 || s.CutOff {
			t.Errorf("%s, with %d leaks:\n%q\nwant\n%q", name, len(s.Leaks), got, want)
		}
	}
}

// These are for a replay, so no report shows them.
func TestDescriptorsOfVersion2(t *testing.T) {
	data, err := os.ReadFile("../../testdata/v2/run.trace")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	r, err := trace.NewReader(bytes.NewReader(data))
	if err == nil {
		err = r.Each(func(e *trace.Event) error {
			switch e.Kind {
			case trace.AtlasSize:
				got = append(got, fmt.Sprint(e.Value))
			case trace.Create:
				got = append(got, fmt.Sprint(e.Traits&trace.Readback != 0, e.Traits&trace.Tiled != 0, e.Spec.Align, e.Spec.VulkanUsage, e.Spec.ViewFormats[0] == pixel.R32UI))
			case trace.Virtual:
				got = append(got, fmt.Sprintf("%+v", e.Tiling))
			}
			return nil
		})
	}
	want := []string{
		"1048576", "true false 48 2048 false", "false false 0 0 true",
		"false true 0 0 false", "{Tail:4 Sparse:true Repeat:false AtlasAsked:false}",
		"false false 0 0 false", "false true 0 0 false", "{Tail:4 Sparse:false Repeat:true AtlasAsked:true}",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%q, %v", got, err)
	}
}
