package ledger

import (
	"errors"
	"fmt"
	"strings"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
)

// ErrOverBudget is matched by every Refusal.
var ErrOverBudget = errors.New("over budget")

// Holder is something that takes memory, for a Refusal to name.
type Holder struct {
	Name  string
	Bytes uint64
}

// Refusal is a request that did not fit. The layer that meets the limit makes
// it, and the layer that knows names fills in the rest.
type Refusal struct {
	Budget            string
	Need, Left, Limit uint64
	Scattered         uint64 // free or released inside blocks that are charged
	Ceiling           uint64 // as the account's
	Leased            bool   // Limit is a daemon's lease

	Profile string
	Holders []Holder // largest first
	Advice  string
}

// Refuse returns the error for a request of size bytes.
func (a *Account) Refuse(size uint64) *Refusal {
	r := &Refusal{Budget: a.Name, Need: size, Left: a.RoomLater(), Limit: a.limit, Ceiling: a.ceiling, Advice: "release some, mark some Evictable or raise the limit"}
	if a.pool != nil && r.Left < a.bound()-min(a.Planned(), a.bound()) {
		r.Budget, r.Limit = a.pool.Name, a.pool.limit
	}
	if a.Action != budget.Evict || a.Name == "ram" {
		r.Advice = "release some or raise the limit"
	}
	if size > r.Limit {
		r.Advice = "make it smaller or raise the limit"
	}
	if r.Leased = r.Budget == a.Name && a.limit < a.Most(); r.Leased {
		r.Advice = "release some, mark some Evictable, or raise Sharing.Minimum or Priority"
	}
	return r
}

func (r *Refusal) Error() string {
	need, left := bytesize.Format(r.Need), bytesize.Format(r.Left)
	if need == left {
		need, left = fmt.Sprintf("%d B", r.Need), fmt.Sprintf("%d B", r.Left)
	}
	scattered := ""
	if r.Need <= r.Left+r.Scattered && r.Scattered > 0 {
		scattered = fmt.Sprintf(", and %s more in pieces that it cannot use (Movable resources are defragmented)", bytesize.Format(r.Scattered))
	}
	limit := bytesize.Format(r.Limit)
	if r.Leased {
		limit += " (its lease of a shared GPU; see `resmgr status`)"
	}
	if r.Ceiling != 0 {
		limit += fmt.Sprintf(" (the driver ran out at %s, which is the limit for now)", bytesize.Format(r.Ceiling))
	}
	return fmt.Sprintf("needs %s, but budget %q of profile %q has %s left of %s%s\n%s",
		need, r.Budget, r.Profile, left, limit, scattered, r.remedy())
}

func (r *Refusal) remedy() string {
	if len(r.Holders) == 0 {
		return r.Advice
	}
	names := make([]string, len(r.Holders))
	for i, h := range r.Holders {
		names[i] = fmt.Sprintf("%q %s", text.Short(h.Name), bytesize.Format(h.Bytes))
	}
	return "largest holders: " + strings.Join(names, ", ") + "; " + r.Advice
}

// Is makes a Refusal match ErrOverBudget.
func (r *Refusal) Is(target error) bool { return target == ErrOverBudget }
