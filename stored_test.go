package resmgr_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/reportfile"
	"github.com/resmgr/resmgr/pixel"
)

// The files of testdata/v1 never change. If these tests fail, users' files have stopped opening.

func TestProfileOfVersion1(t *testing.T) {
	p, err := budget.LoadProfile("testdata/v1/profile.toml")
	got := fmt.Sprintln(p.Name, p.Layout, p.VRAM.Limit, p.RAM.Limit, p.MaxTextureSize, p.UploadPerFrame)
	if err != nil || got != "handheld steam-deck 16777216 33554432 2048 1048576\n" || p.RAM.AtLimit != budget.Fail ||
		!slices.Contains(p.Formats, pixel.RGBA8) ||
		!slices.Equal(p.Categories, []budget.Category{{Name: "terrain", Percent: 50}, {Name: "ui", Budget: budget.Budget{Limit: 2 * MiB}}}) ||
		!slices.Equal(p.Reserved, []budget.Reservation{{Name: "engine", Bytes: 4 * MiB, RAM: true}}) {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestReportAndTraceOfVersion1(t *testing.T) {
	for _, name := range []string{"report.json", "run.trace"} {
		s, err := reportfile.Open("testdata/v1/" + name)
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
