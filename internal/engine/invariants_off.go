//go:build !invariants

package engine

// checkInvariants is set by the build tag invariants. Each transition is then held
// against the table of states, and every list and count is recounted after each call.
const checkInvariants = false
