package main

// A mutant is one bug: new in place of old, which stands once in the file.
type mutant struct {
	name     string
	file     string // from the repository's root
	old, new string
	packages []string // whose tests may catch it, the likeliest first
}

var mutants = []mutant{
	{
		name:     "fence-ignored", // a resource is destroyed while its upload is on the GPU
		file:     "retire.go",
		old:      "res.touched > m.timeline.Retired() || ",
		packages: []string{"."},
	},
	{
		name:     "refund-skipped", // a create that fails stays charged to its category
		file:     "create.go",
		old:      "\tc.refund()\n",
		packages: []string{"."},
	},
	{
		name:     "generation-not-raised", // a stale handle names its slot's next value
		file:     "handles/table.go",
		old:      "s.gen++",
		packages: []string{"./handles"},
	},
	{
		name:     "flush-missing", // the device never sees what was written to memory that is not coherent
		file:     "fill.go",
		old:      "err = m.alloc.Flush(&c.place, 0, size)",
		packages: []string{"."},
	},
	{
		name:     "barrier-missing", // transfers do not wait for the program's earlier draws
		file:     "internal/driver/vulkan/submit.go",
		old:      "rec.Barrier(phase == 0, ",
		new:      "rec.Barrier(false, ",
		packages: []string{"./internal/driver/vulkan", "./device/vulkan"},
	},
	{
		name:     "eviction-drops-write", // what was written to an evicted resource is lost at its next eviction
		file:     "upgrade.go",
		old:      "\t\tm.void(s)\n",
		packages: []string{"."},
	},
	{
		name:     "gl-state-not-restored", // the program's pixel store settings stay changed
		file:     "internal/driver/gl/state.go",
		old:      "c.set(c.name, c.value)",
		new:      "_ = c",
		packages: []string{"./internal/driver/gl", "./device/opengl"},
	},
	{
		name:     "lease-granted-twice", // a word that crossed a grant frees that grant for another client
		file:     "internal/daemon/pool.go",
		old:      "if u.Applied >= m.raised {",
		new:      "if true {",
		packages: []string{"./internal/daemon"},
	},
	{
		name:     "granularity-ignored", // a buffer may share the last page of a texture
		file:     "internal/memory/alloc/place.go",
		old:      "return roundUp(req.Size, page), align",
		new:      "return roundUp(req.Size, l.atom), align",
		packages: []string{"./internal/memory/alloc", "./device", "."},
	},
	{
		name:     "dedup-key-short", // a resource that is only Movable is shared with an Evictable one
		file:     "create.go",
		old:      "key.Traits |= 2",
		packages: []string{"."},
	},
	{
		name:     "frame-data-not-flushed", // the device never sees a frame's uniforms
		file:     "framedata.go",
		old:      "m.alloc.Flush(&r.place, offset, size)",
		new:      "error(nil)",
		packages: []string{"."},
	},
	{
		name:     "invalidate-missing", // a started read gives what the host's cache held
		file:     "read.go",
		old:      "m.alloc.Invalidate(&r.place, 0, uint64(len(r.dst)))",
		new:      "error(nil)",
		packages: []string{"."},
	},
	{
		name:     "write-overtakes-read", // no barrier stands between a read and a later write
		file:     "internal/driver/vulkan/hazards.go",
		old:      "ready[1] = max(ready[1], phase+1)\n\t\tif write {",
		new:      "if write {\nready[1] = max(ready[1], phase+1)",
		packages: []string{"./internal/driver/vulkan"},
	},
	{
		name:     "busy-block-reused", // a range is given out while a frame in flight reads it
		file:     "internal/memory/alloc/free.go",
		old:      "al.block.busyUntil = max(al.block.busyUntil, e)",
		packages: []string{"./internal/memory/alloc", "."},
	},
	{
		name:     "move-drops-writes", // writes that are queued miss the copy of a resource that moves
		file:     "move.go",
		old:      "\tm.commitWrites(id)\n",
		packages: []string{"."},
	},
	{
		name:     "save-misses-write", // a write during an eviction's read-back is lost
		file:     "evict.go",
		old:      "m.live(s) && s.version == version {",
		new:      "m.live(s) && s.version >= version {",
		packages: []string{"."},
	},
	{
		name:     "use-misses-write", // Use does not submit a write that followed an earlier Use
		file:     "write.go",
		old:      "\tm.forgetNatives(id)\n",
		packages: []string{"."},
	},
	{
		name:     "stale-tail", // an evicted texture shows its tail from before a write
		file:     "stream.go",
		old:      "s.levels, s.tailFresh = nil, nil, false, nil, false",
		new:      "s.levels = nil, nil, false, nil",
		packages: []string{"."},
	},
	{
		name:     "pin-lost-in-move", // a pinned resource is evicted once its handle has moved
		file:     "handle.go",
		old:      "heir.Pinned, holder.Pinned = holder.Pinned, false; ",
		packages: []string{"."},
	},
	{
		name:     "history-unbounded", // the content of every released resource is remembered
		file:     "internal/record/registry/activity.go",
		old:      "d.order.Len() == maxDeparted",
		new:      "false",
		packages: []string{"./internal/record/registry", "."},
	},
}
