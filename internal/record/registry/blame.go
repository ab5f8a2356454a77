package registry

import (
	"fmt"

	"github.com/resmgr/resmgr/internal/record/stack"
	"github.com/resmgr/resmgr/report"
)

// culprit is the call in a stack that is held to be the one that grows.
type culprit struct {
	through []report.Frame // the calls that it went on to, innermost first
	key     string         // the same for stacks that are alike up to it
}

// blame finds the culprit in the stack of a site that grows. An engine makes all its textures in one
// function, so the first call says little. The culprit is the first call that no innocent site has in
// common with this one, and is no further in than where the first other stack parts from it.
func (r *Registry) blame(frames []report.Frame) culprit {
	innocent, fork := 0, 0
	for at := range r.sites {
		other, common := r.stacks.Frames(stack.ID(at)), 0
		for common < min(len(frames), len(other)) && frames[common] == other[common] {
			common++
		}
		if common == 0 || common == len(frames) {
			continue
		}
		if fork == 0 || common < fork {
			fork = common
		}
		if !r.sites[at].rising(r.frame) {
			innocent = max(innocent, common)
		}
	}
	n := max(innocent, fork)
	if n == 0 {
		return culprit{}
	}
	return culprit{frames[:n:n], fmt.Sprint(frames[:n+1])}
}
