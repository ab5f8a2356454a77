// Package engine is the mechanism of a resmgr.Manager. The Manager checks
// descriptors and documents the calls, and the Engine carries them out.
//
// # Words
//
// A place is where a resource lies in device memory, and an object its native
// texture or buffer. A backing is the two together. A stream is an Evictable
// resource, and an upgrade brings its levels back. A round is the work that is
// done between two frames, and a tick counts the rounds. A claim is a demand
// for memory, which says what may be evicted for it.
// A spell is the time for which what Use gave must stay.
//
// # A tour
//
// Every resource is in one state (state.go). A create (create.go) reserves
// budget, finds a place, makes the object and publishes the handle. What cannot
// be finished at once waits in the backlog for the render thread (pending.go).
// Use answers from a cache (natives.go), and else waits (use.go). What is
// released goes to retirement until the GPU is done with it. Each round
// (round.go) evicts through a search for room (search.go), installs the upgrades
// that have been read, and starts new ones. Resources with no content or traits
// mostly pass all this by, on the short path of package lane (plain.go).
//
// # The lock
//
// One lock guards the Engine and its memory.Core. Exported methods take it if they
// need it, and the others need it held.
// No driver is called and no file is written under it.
// A function that gives it up for a while says "It may unlock" in the first line
// of its comment. After such a call any resource may have been released, and
// a pointer into the table of resources is stale.
package engine
