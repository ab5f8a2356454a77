package replay

import (
	"errors"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/memory"
	"github.com/resmgr/resmgr/internal/memory/ledger"
	"github.com/resmgr/resmgr/report"
)

const mostLargest, mostRejected = 10, 20

// judge is the state of the verdict.
//
// A Manager evicts only under limits that it enforces, and shows how far over a
// program goes only under limits that warn. So the profile is enforced until it
// refuses something, and then only warns until the next round of streaming.
type judge struct {
	profile, strict, lenient budget.Profile
	warning                  bool

	listed   uint64 // FirstOver's excess when its Largest were taken
	restored uint64
	lastOver uint64 // 1 + the last frame that was over
	inFrame  uint64 // bytes restored in frame
	frame    uint64
}

func newJudge(p budget.Profile) judge {
	j := judge{profile: p}
	p.MaxTextureSize, p.Formats = 0, nil // what these rule out is measured too
	j.strict, j.lenient = p, memory.WarnOnly(p)
	return j
}

func (p *player) enforce(on bool) error {
	j := &p.judge
	if j.warning != on {
		return nil
	}
	if j.warning = !on; on {
		return p.m.SetProfile(j.strict)
	}
	return p.m.SetProfile(j.lenient)
}

// try makes a call. If a budget refuses it, it counts that and makes it again with limits that only warn.
func (p *player) try(call func() error) error {
	err := call()
	if refusal, refused := errors.AsType[*ledger.Refusal](err); refused {
		if err := p.enforce(false); err != nil {
			return err
		}
		err = call()
		if !p.observe() {
			// It would fit if memory were in one piece, or if the call could evict.
			p.need(slices.IndexFunc(p.Budgets, func(b Budget) bool { return b.Name == refusal.Budget }),
				refusal.Limit, refusal.Limit+max(refusal.Need-min(refusal.Left, refusal.Need), 1))
		}
		return err
	}
	p.observe()
	return err
}

// observe notes what each budget needs now, and reports whether any is over.
func (p *player) observe() (over bool) {
	p.core.Mu.Lock()
	defer p.core.Mu.Unlock()
	l, j, i := p.core.Ledger, &p.judge, 0
	note := func(name string, category bool, limit uint64, action budget.Action, used, kept uint64) {
		if i == len(p.Budgets) {
			p.Budgets = append(p.Budgets, Budget{Name: name, Category: category})
		}
		if limit != 0 && action != budget.Warn {
			used = max(min(used, limit), kept)
		} else {
			kept = used
		}
		p.Budgets[i].kept = max(p.Budgets[i].kept, kept)
		p.need(i, limit, used)
		i, over = i+1, over || limit != 0 && used > limit
	}
	vram, ram := p.kept(&l.VRAM, j.profile.VRAM.AtLimit), p.kept(&l.RAM, j.profile.RAM.AtLimit)
	note("vram", false, l.VRAM.Limit(), j.profile.VRAM.AtLimit, l.VRAM.Used(), vram)
	note("ram", false, l.RAM.Limit(), j.profile.RAM.AtLimit, l.RAM.Used(), ram)
	if j.profile.Unified != 0 {
		note("unified", false, j.profile.Unified, j.profile.VRAM.AtLimit, l.VRAM.Used()+l.RAM.Used(), vram+ram)
	}
	for n, c := range j.profile.Categories {
		a := &l.Categories[n]
		note(a.Name, true, a.Limit(), c.AtLimit, a.Used(), p.kept(a, c.AtLimit))
	}

	if j.frame != p.frame {
		j.frame, j.inFrame = p.frame, 0
	}
	j.inFrame, j.restored = j.inFrame+p.core.Restored-j.restored, p.core.Restored
	p.Streaming.PeakFrame = max(p.Streaming.PeakFrame, j.inFrame)
	return over
}

// kept is what an account would hold with all evicted that can be, and all back that was released.
func (p *player) kept(a *ledger.Account, action budget.Action) uint64 {
	bytes := a.Planned()
	if a.Awaited() > 0 { // by pins and creates that have no place yet, and may find one in the blocks there are
		bytes += a.Awaited() - min(p.core.Alloc.Slack(a), a.Awaited())
	}
	if action == budget.Evict {
		bytes -= min(a.Evictable(), bytes)
	}
	return bytes
}

// need records that a budget needs so many bytes in this frame.
func (p *player) need(index int, limit, bytes uint64) {
	b := &p.Budgets[max(index, 0)]
	if bytes > b.Peak || b.Peak == 0 {
		b.Limit, b.Peak, b.PeakFrame = limit, bytes, p.frame
	}
	if limit == 0 || bytes <= limit {
		return
	}
	if p.judge.lastOver != p.frame+1 {
		p.judge.lastOver = p.frame + 1
		p.FramesOver++
	}
	if p.FirstOver == nil {
		p.FirstOver = &Over{Frame: p.frame, Budget: b.Name, category: b.Category}
	}
	if o := p.FirstOver; o.Frame == p.frame && o.Budget == b.Name {
		o.By = max(o.By, bytes-limit)
	}
}

// takeLargest lists what is alive in the first frame that is over, before any of
// it goes. That costs a snapshot, so it is done again only once the excess is an eighth larger.
func (p *player) takeLargest() {
	o := p.FirstOver
	if o == nil || o.By <= p.judge.listed+p.judge.listed/8 {
		return
	}
	p.judge.listed, o.Largest = o.By, []Holder{}
	for _, r := range p.m.Snapshot().Resources {
		counts := o.Budget == "unified" || (r.Where == report.RAM) == (o.Budget == "ram")
		if o.category {
			counts = strings.EqualFold(r.Category, o.Budget)
		}
		if counts && len(o.Largest) < mostLargest {
			o.Largest = append(o.Largest, Holder{r.Name, r.Category, r.Bytes})
		}
	}
}

func (p *player) reject(name string, why error) {
	r := Rejection{p.frame, name, why.Error()}
	if p.RejectedCount++; len(p.Rejected) < mostRejected {
		p.Rejected = append(p.Rejected, r)
	}
}
