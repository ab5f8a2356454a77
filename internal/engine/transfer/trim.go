package transfer

import "slices"

// quietFrames is how many frames in a row must leave the queue's storage nearly empty before it is given up.
const quietFrames = 120

// trim gives up the storage that a burst of writes has left. Frames that keep using it keep it.
func (q *Queue) trim() {
	q.keepPayloads()
	size := max(len(q.nodes), cap(q.outbox))
	q.quiet++
	if size <= maxOps || q.frameJobs > size/8 {
		q.quiet = 0
	}
	q.frameJobs = 0
	if q.quiet < quietFrames || q.listed > 0 {
		return
	}
	q.nodes, q.freeNode = make([]node, 1), 0
	q.committed, q.outbox, q.ops = slices.Clone(q.committed), slices.Clone(q.outbox), nil
	q.ring.Trim()
	q.bounce.Trim()
	q.arena.Trim()
}

// keepPayloads lets uploads reuse their RAM, up to the size of staging, while they go on. That RAM is not charged, so no limit may bound it.
func (q *Queue) keepPayloads() {
	u := q.uploader
	if u == nil {
		return
	}
	if u.idleFrames++; u.started != u.startedBefore {
		u.idleFrames, u.startedBefore = 0, u.started
	}
	q.arena.Keep = 0
	if u.idleFrames < quietFrames && q.ram.Limit() == 0 && q.ram.Other() == nil {
		q.arena.Keep = uint64(len(q.mapped))
	}
	q.arena.DropKept(q.arena.Keep)
}
