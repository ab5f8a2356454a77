//go:build !linux

package interpose

import (
	"context"
	"errors"
)

// Run needs Linux.
func Run(context.Context, Options) (*Result, error) {
	return nil, errors.New("watching another program works on Linux only")
}

// DieBy is never reached without Run.
func DieBy(int) {}
