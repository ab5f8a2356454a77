//go:build !linux && !darwin

package daemon

func credentials(uintptr) (peer, error) { return peer{UID: -1}, nil }

func (peer) liveness() liveness { return unknown }
