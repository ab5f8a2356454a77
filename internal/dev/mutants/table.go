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
		file:     "internal/engine/resource.go",
		old:      " || res.transferred > e.timeline.Retired()",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "refund-skipped", // a create that fails stays charged to its category
		file:     "internal/engine/create.go",
		old:      "\tc.reserved.Cancel()\n",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "generation-not-raised", // a stale handle names its slot's next value
		file:     "handles/table.go",
		old:      "s.gen++",
		packages: []string{"./handles"},
	},
	{
		name:     "flush-missing", // the device never sees what was written to memory that is not coherent
		file:     "internal/engine/create_content.go",
		old:      "err = e.alloc.Flush(&c.place, 0, size)",
		packages: []string{"./internal/engine"},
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
		file:     "internal/engine/deferred.go",
		old:      "\t\tst.forgetContent(s)\n",
		packages: []string{"./internal/engine"},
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
		old:      "return max(l.atom, a.info.Limits.Granularity)",
		new:      "return l.atom",
		packages: []string{"./internal/memory/alloc", "./device", "./internal/engine"},
	},
	{
		name:     "dedup-key-short", // a resource that is only Movable is shared with an Evictable one
		file:     "internal/engine/create.go",
		old:      "key.Traits |= 2",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "frame-data-not-flushed", // an OpenGL without buffer storage never sees a frame's uniforms
		file:     "internal/engine/framedata.go",
		old:      "e.alloc.Flush(&place, offset, uint64(len(data)))",
		new:      "error(nil)",
		packages: []string{"./internal/driver/gl"},
	},
	{
		name:     "invalidate-missing", // a started read gives what the host's cache held
		file:     "internal/engine/readback.go",
		old:      "memory.Invalidate(&read.place, 0, uint64(len(read.dst)))",
		new:      "error(nil)",
		packages: []string{"./internal/engine"},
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
		file:     "internal/memory/alloc/doomed.go",
		old:      "b.busyUntil = max(b.busyUntil, epoch)",
		new:      "_ = epoch",
		packages: []string{"./internal/memory/alloc", "./internal/engine"},
	},
	{
		name:     "move-drops-writes", // writes that are queued miss the copy of a resource that moves
		file:     "internal/engine/move.go",
		old:      "\te.commitWrites(id)\n",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "save-misses-write", // a write during an eviction's read-back is lost
		file:     "internal/engine/evict.go",
		old:      "!s.ended && s.version == version {",
		new:      "!s.ended && s.version >= version {",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "use-misses-write", // Use does not submit a write that followed an earlier Use
		file:     "internal/engine/write.go",
		old:      "e.natives.forget(h)",
		new:      "_ = h",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "stale-tail", // an evicted texture shows its tail from before a write
		file:     "internal/engine/streaming.go",
		old:      "\ts.tailFresh = false\n",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "pin-lost-in-move", // a pinned resource is evicted once its handle has moved
		file:     "internal/engine/handles.go",
		old:      "heir.Pinned, holder.Pinned = true, false",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "lane-reaps-early", // the short path reuses a range while a frame in flight reads it
		file:     "internal/memory/lane/retire.go",
		old:      "retired := timeline.Epoch(s.retired.Load())",
		new:      "retired := timeline.Epoch(s.open.Load())",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "loans-not-recalled", // a create is refused while another lane has the room for it
		file:     "internal/memory/alloc/place.go",
		old:      "a.reclaimLent(l) || ",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "history-unbounded", // the content of every released resource is remembered
		file:     "internal/record/registry/activity.go",
		old:      "d.order.Len() == maxDeparted",
		new:      "false",
		packages: []string{"./internal/record/registry", "./internal/engine"},
	},

	// Tiles.
	{
		name:     "tile-reused-early", // a slot is unbound or refilled while a frame may read it
		file:     "internal/engine/tile_device.go",
		old:      " && t.leaving.At(due).serial <= t.reached",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "tile-left-in-table", // shaders go on reading a tile that was evicted
		file:     "internal/engine/tile_pool.go",
		old:      "\tv.table.Clear(tile)\n",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "sheet-freed-while-bound", // the memory of sparse tiles is freed before they are unbound
		file:     "internal/engine/tile_pool.go",
		old:      "\t\tp.t.closing = append(p.t.closing, sh)\n",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "table-change-lost", // of two tiles that change in one row of a page table, shaders see only the later
		file:     "internal/engine/pagetable/table.go",
		old:      "span{min(s.from, x), max(s.to, x+1)}",
		new:      "span{x, x + 1}",
		packages: []string{"./internal/engine/pagetable"},
	},
	{
		name:     "edge-tile-orphaned", // a tile in the last column of an odd level does not keep its ancestors
		file:     "internal/engine/wanted/wanted.go",
		old:      "if t.X < across-1 {",
		new:      "if t.X < across {",
		packages: []string{"./internal/engine"},
	},

	// Queues.
	{
		name:     "acquire-not-ordered", // the main queue takes a resource while the transfer queue still fills it
		file:     "internal/engine/transfer/upload.go",
		old:      "\t\t\tj.op.After = j.upload.serial\n",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "forsaken-upload-freed", // a resource that is released in mid-upload is destroyed under the transfer queue
		file:     "internal/engine/transfer/upload.go",
		old:      "\tu.forsaken.Push(up)\n",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "upload-not-awaited", // Vulkan's main queue does not wait for the transfer queue's semaphore
		file:     "internal/driver/vulkan/submit.go",
		old:      "if uploaded != 0 {",
		new:      "if false {",
		packages: []string{"./internal/driver/vulkan", "./device/vulkan"},
	},
	{
		name:     "ownership-not-acquired", // the transfer queue's family releases a texture that the main one never acquires
		file:     "internal/driver/vulkan/submit.go",
		old:      "d.acquired = append(d.acquired, t)",
		new:      "_ = t",
		packages: []string{"./internal/driver/vulkan", "./device/vulkan"},
	},
	{
		name:     "other-queues-ignored", // memory is freed while a queue of the program's still reads it
		file:     "internal/driver/vulkan/queue.go",
		old:      "if done && q.awaited != nil && q.semaphore != 0 {",
		new:      "if false {",
		packages: []string{"./device/vulkan", "./internal/driver/vulkan"},
	},

	// Caches.
	{
		name:     "released-handle-cached", // Use still gives the native object of a released handle
		file:     "internal/engine/handles.go",
		old:      "e.natives.forget(h) // last",
		new:      "_ = h // last",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "old-native-cached", // Use gives the object that a resource had before it moved in this frame
		file:     "internal/engine/natives.go",
		old:      "n.cache.Find(h).Spoil()",
		new:      "_ = h",
		packages: []string{"./internal/engine"},
	},
	{
		name:     "spare-misaligned", // a lane reuses a freed range for a request that needs more alignment
		file:     "internal/memory/alloc/spares.go",
		old:      "if last.rng.Offset&(align-1) != 0 {",
		new:      "if false {",
		packages: []string{"./internal/memory/alloc", "./internal/engine"},
	},
	{
		name:     "spare-of-another-size", // a lane reuses a freed range whose size only hashes alike
		file:     "internal/memory/alloc/spares.go",
		old:      "if bucket.key != key || bucket.count == 0 {",
		new:      "if _ = key; bucket.count == 0 {",
		packages: []string{"./internal/memory/alloc", "./internal/engine"},
	},
	{
		name:     "idle-block-kept", // an empty block is never given back while frames go by
		file:     "internal/memory/alloc/idle.go",
		old:      "return a.ticks-b.since >= idleFrames }",
		new:      "return false }",
		packages: []string{"./internal/memory/alloc", "./internal/engine"},
	},
	{
		name:     "needs-unbounded", // the needs of every shape of texture are remembered
		file:     "internal/driver/vulkan/texture.go",
		old:      "\t\tclear(d.textures)\n",
		packages: []string{"./internal/driver/vulkan"},
	},

	// Size models.
	{
		name:     "amd-dcc-left-out", // a render target is sized without its compression metadata
		file:     "internal/driver/sim/tiling/amd.go",
		old:      "\tsize = amdJoin(size, c.dcc(texels, thin))\n",
		packages: []string{"./internal/driver/sim/tiling"},
	},
	{
		name:     "intel-pitch-unpadded", // a compressible texture is not padded to four tiles across
		file:     "internal/driver/sim/tiling/intel.go",
		old:      "gen12CCSPitch = 4",
		new:      "gen12CCSPitch = 1",
		packages: []string{"./internal/driver/sim/tiling"},
	},
	{
		name:     "nvidia-stencil-left-out", // D32FS8 lacks its second plane
		file:     "internal/driver/sim/tiling/nvidia.go",
		old:      "\t\tsize.Bytes += blockLinear(&s, 4).Bytes\n",
		packages: []string{"./internal/driver/sim/tiling"},
	},
	{
		name:     "adreno-flags-left-out", // a texture is sized without its flags of compression
		file:     "internal/driver/sim/tiling/adreno.go",
		old:      "if !p.ubwc {\n\t\treturn 0",
		new:      "if true {\n\t\treturn 0",
		packages: []string{"./internal/driver/sim/tiling"},
	},
	{
		name:     "v3d-banks-ignored", // a column is not padded to keep clear of the next one's bank
		file:     "internal/driver/sim/tiling/broadcom.go",
		old:      "return rows - past + uifApart",
		new:      "return rows",
		packages: []string{"./internal/driver/sim/tiling"},
	},
	{
		name:     "mali-tiles-unpadded", // a level is not padded to whole tiles
		file:     "internal/driver/sim/tiling/mali.go",
		old:      "maliTile = 16",
		new:      "maliTile = 1",
		packages: []string{"./internal/driver/sim/tiling"},
	},
	{
		name:     "rounding-not-charged", // a block is charged what was asked, and not what the driver takes
		file:     "internal/driver/vulkan/unit.go",
		old:      "\treturn unit\n",
		new:      "\treturn 0\n",
		packages: []string{"./internal/driver/vulkan"},
	},
}
