//go:build invariants

package engine

const checkInvariants = true
