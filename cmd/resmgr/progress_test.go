package main

import (
	"strings"
	"testing"
)

func TestProgress(t *testing.T) {
	var out strings.Builder
	for _, p := range []*progress{newProgress(&out), {w: &out}} {
		p.show("Reading", 1, 20)
		p.clear()
		p.clear()
	}
	// Only the second stands for a terminal.
	if want := "\rReading: 1 of 20\r                \r"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
