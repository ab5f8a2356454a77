// Package callers calls each fast path that must be inlined, for the compiler to report on.
package callers

import "github.com/resmgr/resmgr/host"

func linear(l *host.Linear) ([]byte, error) { return l.Alloc(64, 16) }
func stack(s *host.Stack) ([]byte, error)   { return s.Alloc(64, 16) }
func frame(f *host.Frame) ([]byte, error)   { return f.Alloc(64, 16) }
func take(p *host.SlotPool) ([]byte, error) { return p.Alloc(64, 16) }
func give(p *host.SlotPool, b []byte) error { return p.Free(b) }
