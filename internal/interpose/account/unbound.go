package account

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/report"
)

// A block is slack while under a quarter of it is bound and leastSlack bytes are not. It is a finding
// after longFrames of that, or in a program that ends no frames after longTime.
const (
	leastSlack = 16 << 20
	longFrames = 300
	longTime   = 5 * time.Second
	mostLines  = 3
	mostSlack  = 256 // findings
)

// slackness is how long a block has been slack.
type slackness struct {
	slack, reported bool
	frame           uint64
	since           time.Duration
	recent          []*site // of the objects last bound there, newest first
}

func withLine(lines []*site, at *site) []*site {
	if len(lines) == mostLines || len(at.frames) == 0 || slices.ContainsFunc(lines, func(s *site) bool { return s.frames[0] == at.frames[0] }) {
		return lines
	}
	return append(lines, at)
}

func (s *slackness) noteBound(at *site) {
	if len(s.recent) > 0 && s.recent[0] == at {
		return
	}
	lines := withLine(nil, at)
	for _, old := range s.recent {
		lines = withLine(lines, old)
	}
	s.recent = lines
}

// timeSlack follows each change of what is bound to a block.
func (p *Process) timeSlack(b *block) {
	slack := b.used < b.size/4 && b.size-b.used >= leastSlack
	if slack && !b.slack {
		b.frame, b.since = p.frames, p.now
	}
	b.slack = slack
}

// reportSlack comes before each change, and before the block's end.
func (p *Process) reportSlack(in *Object) {
	b := in.block
	if !b.slack || b.reported || len(p.slack) == mostSlack {
		return
	}
	long := fmt.Sprintf("%d frames or more", longFrames)
	if p.frames == 0 && p.now-b.since >= longTime {
		long = fmt.Sprintf("%v or more", longTime)
	} else if p.frames-b.frame < longFrames {
		return
	}
	b.reported = true
	if p.excuses.Match([]string{in.holder.Name}, p.madeAt(in).calls) {
		return
	}
	// What is still there keeps the block, and so comes first.
	var lines []*site
	for _, tenant := range slices.SortedFunc(maps.Keys(b.tenants), func(a, b *Object) int { return cmp.Compare(b.serial, a.serial) }) {
		lines = withLine(lines, p.madeAt(tenant))
	}
	for _, at := range b.recent {
		lines = withLine(lines, at)
	}
	f := report.Finding{Kind: report.Unbound, Names: []string{in.holder.Name}, Count: 1, Bytes: b.size - b.used, Stack: p.madeAt(in).frames}
	f.Detail = fmt.Sprintf("%s of its %s was bound, and under a quarter for %s", bytesize.Format(b.used), bytesize.Format(b.size), long)
	if len(lines) > 0 {
		f.Stack = lines[0].frames
		f.Detail += "; last bound there from " + lineList(lines)
	}
	f.Detail += "; take smaller blocks, or see resmgr's drop-in for VMA (docs/vma.md)"
	p.slack, p.changed = append(p.slack, f), true
}

func lineList(lines []*site) string {
	var all []string
	for _, at := range lines {
		f := at.frames[0]
		if f.Line > 0 {
			all = append(all, fmt.Sprintf("%s:%d", filepath.Base(f.File), f.Line))
		} else {
			all = append(all, cmp.Or(f.Func, filepath.Base(f.File)))
		}
	}
	return strings.Join(all, ", ")
}
