//go:build !windows

package top

import "os"

func allowEscapes(*os.File) (restore func(), err error) { return func() {}, nil }
