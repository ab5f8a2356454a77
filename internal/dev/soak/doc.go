// Package soak is a test, for Linux, that uses a Manager for a long time and
// fails if anything grows. `make soak` runs it in full; go test plays a cycle or two.
//
// Producers create, write, retain, move and release resources, beside a render
// thread that uses them and reads them back. In each cycle the resources ebb and
// flow, which leaves blocks to defragment, and a rival takes a part of the
// daemon's pool, which forces evictions.
package soak
