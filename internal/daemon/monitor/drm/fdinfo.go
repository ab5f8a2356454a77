package drm

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// descriptor is the content of one fdinfo file.
type descriptor struct {
	driver, device, client string
	regions                []Region
}

func parseDescriptor(fdinfo string) descriptor {
	var d descriptor
	for line := range strings.Lines(fdinfo) {
		key, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); key {
		case "drm-driver":
			d.driver = value
		case "drm-pdev":
			d.device = value
		case "drm-client-id":
			d.client = value
		default:
			d.setSize(key, value)
		}
	}
	return d
}

func (d *descriptor) setSize(key, value string) {
	key, isDRM := strings.CutPrefix(key, "drm-")
	figure, name, _ := strings.Cut(key, "-")
	size := parseSize(value)
	// drm-total-cycles-ENGINE is a clock, though it is spelled like a region.
	if !isDRM || name == "" || size == nil || strings.HasPrefix(name, "cycles-") {
		return
	}
	switch figure {
	case "total":
		region(&d.regions, name).Total = size
	case "resident":
		region(&d.regions, name).Resident = size
	case "memory": // the older name of resident, which outranks it
		if r := region(&d.regions, name); r.Resident == nil {
			r.Resident = size
		}
	case "shared":
		region(&d.regions, name).Shared = size
	case "purgeable":
		region(&d.regions, name).Purgeable = size
	case "active":
		region(&d.regions, name).Active = size
	}
}

// region finds a region in a list sorted by name, adding it if need be.
func region(list *[]Region, name string) *Region {
	i, found := slices.BinarySearchFunc(*list, name, func(r Region, name string) int { return strings.Compare(r.Name, name) })
	if !found {
		*list = slices.Insert(*list, i, Region{Name: name})
	}
	return &(*list)[i]
}

// parseSize returns nil for what is not a size.
func parseSize(s string) *uint64 {
	digits, unit, _ := strings.Cut(strings.TrimSpace(s), " ")
	var shift int
	switch strings.TrimSpace(unit) {
	case "":
	case "KiB":
		shift = 10
	case "MiB":
		shift = 20
	default:
		return nil
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || n > math.MaxUint64>>shift {
		return nil
	}
	return new(n << shift)
}
