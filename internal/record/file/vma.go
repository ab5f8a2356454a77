package file

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/report"
)

// vmaDump is what vmaBuildStatsString of Vulkan Memory Allocator 3 writes.
// Without its detailedMap, there are no pools.
type vmaDump struct {
	General      struct{ API, GPU string }
	MemoryInfo   map[string]vmaHeap
	DefaultPools map[string]vmaPool // by memory type
	CustomPools  map[string][]vmaPool
}

type vmaHeap struct {
	Flags  []string
	Size   uint64
	Budget struct{ BudgetBytes, UsageBytes uint64 }
	Stats  *struct {
		BlockCount                                      int
		BlockBytes, AllocationBytes, UnusedRangeSizeMax uint64
	}
	MemoryPools map[string]struct{} // its memory types
}

type vmaPool struct {
	Name   string
	Blocks map[string]struct {
		TotalBytes, UnusedBytes uint64
		Suballocations          []vmaRange
	}
	DedicatedAllocations []vmaRange
}

type vmaRange struct {
	Type, Name   string
	Offset, Size uint64
}

func readVMA(data []byte) (*report.Snapshot, error) {
	var d vmaDump
	err := json.Unmarshal(data, &d)
	if err == nil && len(d.MemoryInfo) == 0 {
		return nil, errors.New(`the VMA dump has no "MemoryInfo": it is damaged, or from a version before VMA 3`)
	}
	s := &report.Snapshot{Schema: report.Schema, Device: report.Device{Name: d.General.GPU, API: strings.ToLower(d.General.API)}}
	if err == nil {
		err = d.fill(s)
	}
	if err != nil {
		return nil, fmt.Errorf("the VMA dump is damaged: %w", err)
	}
	slices.SortStableFunc(s.Resources, func(a, b report.Resource) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return s, nil
}

func (d *vmaDump) fill(s *report.Snapshot) error {
	vram, ram := report.Budget{Name: "vram"}, report.Budget{Name: "ram"}
	heapOf := map[string]int{}
	for i, name := range numbered(d.MemoryInfo) {
		from := d.MemoryInfo[name]
		if from.Stats == nil || from.Stats.AllocationBytes > from.Stats.BlockBytes {
			return fmt.Errorf(`%q has no "Stats", or more in its allocations than in its blocks`, name)
		}
		h := report.Heap{
			Size: from.Size, DeviceLocal: slices.Contains(from.Flags, "DEVICE_LOCAL"),
			Blocks: from.Stats.BlockCount, Reserved: from.Stats.BlockBytes, Used: from.Stats.AllocationBytes,
			DriverBudget: from.Budget.BudgetBytes, DriverUsage: from.Budget.UsageBytes,
		}
		if free := h.Reserved - h.Used; free > 0 {
			// VMA states no largest range where there is only one.
			h.LargestFree = min(cmp.Or(from.Stats.UnusedRangeSizeMax, free), free)
			h.Fragmentation = 1 - float64(h.LargestFree)/float64(free)
		}
		s.Heaps = append(s.Heaps, h)
		b := &ram
		if h.DeviceLocal {
			b = &vram
		}
		b.Limit, b.Used, b.Peak = b.Limit+h.DriverBudget, b.Used+h.Reserved, b.Peak+h.Reserved
		for memoryType := range from.MemoryPools {
			heapOf[memoryType] = i
		}
	}
	s.Budgets = []report.Budget{vram, ram}
	s.Fits = !slices.ContainsFunc(s.Budgets, func(b report.Budget) bool { return b.Limit != 0 && b.Used > b.Limit })

	pools := map[string][]vmaPool{}
	for memoryType, p := range d.DefaultPools {
		pools[memoryType] = []vmaPool{p}
	}
	for memoryType, custom := range d.CustomPools {
		pools[memoryType] = append(pools[memoryType], custom...)
	}
	for _, memoryType := range numbered(pools) {
		heap, ok := heapOf[memoryType]
		if !ok {
			return fmt.Errorf("no heap has the memory type %q", memoryType)
		}
		for _, p := range pools[memoryType] {
			if err := p.fill(s, heap, memoryType); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p vmaPool) fill(s *report.Snapshot, heap int, memoryType string) error {
	category, where := memoryType, report.RAM
	if p.Name != "" {
		category += ", pool " + p.Name
	}
	if s.Heaps[heap].DeviceLocal {
		where = report.VRAM
	}
	add := func(b report.Block, ranges ...vmaRange) {
		b.ID, b.Heap, b.Pool = uint32(len(s.Blocks)+1), heap, p.Name
		s.Blocks = append(s.Blocks, b)
		for _, r := range ranges {
			kind := report.Memory
			switch {
			case r.Type == "FREE":
				continue
			case r.Type == "BUFFER":
				kind = report.Buffer
			case strings.HasPrefix(r.Type, "IMAGE"):
				kind = report.Texture
			}
			s.Resources = append(s.Resources, report.Resource{
				Name: r.Name, Kind: kind, Category: category, Where: where, Bytes: r.Size, Block: b.ID, Offset: r.Offset,
			})
		}
	}
	for _, id := range numbered(p.Blocks) {
		b := p.Blocks[id]
		outside := func(r vmaRange) bool { return r.Size > b.TotalBytes || r.Offset > b.TotalBytes-r.Size }
		if b.UnusedBytes > b.TotalBytes || slices.ContainsFunc(b.Suballocations, outside) {
			return fmt.Errorf("block %q of %q has a range past its end", id, category)
		}
		add(report.Block{Size: b.TotalBytes, Used: b.TotalBytes - b.UnusedBytes}, b.Suballocations...)
	}
	for _, r := range p.DedicatedAllocations {
		add(report.Block{Size: r.Size, Used: r.Size, Dedicated: true}, r)
	}
	return nil
}

// numbered returns keys that differ in their last number, with "Type 2" before "Type 10".
func numbered[T any](m map[string]T) []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
}
