package budget

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/pixel"
)

// Validate returns an error if the profile contradicts itself, as when its
// categories or reservations take more than the total. A profile that was
// loaded or parsed has passed it.
func (p Profile) Validate() error {
	return cmp.Or(p.validateValues(), p.validateNames(), p.validateReserved(), p.validateCategories(), p.validateRules())
}

func (p Profile) validateValues() error {
	for _, c := range append([]Category{{Name: "vram", Budget: p.VRAM}, {Name: "ram", Budget: p.RAM}}, p.Categories...) {
		switch {
		case int(c.AtLimit) >= len(actions):
			return fmt.Errorf("budget %q: %v is none of Evict, Fail and Warn", c.Name, c.AtLimit)
		case !(c.Percent >= 0 && c.Percent <= 100):
			return fmt.Errorf("category %q: %g%% is not between 0%% and 100%%", c.Name, c.Percent)
		case p.Unified != 0 && c.Limit > p.Unified:
			return fmt.Errorf("the limit of %q, %s, is above the %s of unified memory that it is part of", c.Name, bytesize.Format(c.Limit), bytesize.Format(p.Unified))
		}
	}
	switch i := slices.IndexFunc(p.Formats, func(f pixel.Format) bool { return !f.Valid() }); {
	case p.MaxTextureSize < 0:
		return fmt.Errorf("the largest texture size, %d, is negative", p.MaxTextureSize)
	case i >= 0:
		return fmt.Errorf("%v is none of package pixel's formats", p.Formats[i])
	}
	return nil
}

func isBudget(name string) bool {
	return slices.Contains([]string{"vram", "ram", "unified"}, strings.ToLower(name))
}

func (p Profile) validateNames() error {
	seen := map[string]bool{}
	for _, c := range p.Categories {
		switch name := strings.ToLower(c.Name); {
		case name == "":
			return errors.New("a category has no name")
		case isBudget(name):
			return fmt.Errorf("a category cannot be named %q, which is a budget's name", c.Name)
		case seen[name]:
			return fmt.Errorf("category %q stands twice", c.Name)
		default:
			seen[name] = true
		}
	}
	return nil
}

func (p Profile) validateReserved() error {
	var vram, ram, both sum
	for _, r := range p.Reserved {
		if both.add(r.Name, r.Bytes); r.RAM {
			ram.add(r.Name, r.Bytes)
		} else {
			vram.add(r.Name, r.Bytes)
		}
	}
	leaves := func(s sum, budget string, limit uint64) error {
		if limit == 0 || s.bytes < limit {
			return nil
		}
		return fmt.Errorf("the reservations take %v, which leaves nothing of the %s limit of %s", s, budget, bytesize.Format(limit))
	}
	return cmp.Or(leaves(vram, "vram", p.VRAM.Limit), leaves(ram, "ram", p.RAM.Limit), leaves(both, "unified", p.Unified))
}

// validateCategories sets reservations against the categories in bytes alone: a
// percentage is of the whole limit, so that shares which add up to 100 are always valid.
func (p Profile) validateCategories() error {
	var (
		all, fixed sum
		percent    float64
		total      = cmp.Or(p.VRAM.Limit, p.Unified)
	)
	for _, c := range p.Categories {
		if c.Limit != 0 {
			all.add(c.Name, c.Limit)
			fixed.add(c.Name, c.Limit)
		} else {
			percent += c.Percent
			all.add(c.Name, uint64(float64(total)*c.Percent/100))
		}
	}
	if percent > 100+1e-9 {
		return fmt.Errorf("the categories add up to %.6g%% of vram; lower them to 100%% or less", percent)
	}
	if fixed.bytes == 0 {
		return nil
	}
	vram, both := fixed, sum{fixed.bytes, slices.Clone(fixed.parts)}
	for _, r := range p.Reserved {
		// One that has a category's name is counted in that category's limit.
		if slices.ContainsFunc(p.Categories, func(c Category) bool { return strings.EqualFold(c.Name, r.Name) }) {
			continue
		}
		if both.add(r.Name, r.Bytes); !r.RAM {
			vram.add(r.Name, r.Bytes)
		}
	}
	within := func(what string, s sum, budget string, limit uint64) error {
		if limit == 0 || s.bytes <= limit {
			return nil
		}
		return fmt.Errorf("%s add up to %v, which is %s above the %s limit of %s", what, s, bytesize.Format(s.bytes-limit), budget, bytesize.Format(limit))
	}
	const withReserved = "the categories and reservations"
	return cmp.Or(within("the categories", all, "vram", total), within(withReserved, vram, "vram", p.VRAM.Limit), within(withReserved, both, "unified", p.Unified))
}

// sum is a total that cannot wrap, with its parts for a message.
type sum struct {
	bytes uint64
	parts []string
}

func (s *sum) add(name string, n uint64) {
	s.bytes += min(n, math.MaxUint64-s.bytes)
	s.parts = append(s.parts, fmt.Sprintf("%q %s", name, bytesize.Format(n)))
}

func (s sum) String() string {
	return fmt.Sprintf("%s (%s)", bytesize.Format(s.bytes), strings.Join(s.parts, ", "))
}
