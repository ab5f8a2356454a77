package top

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

// allowEscapes has the console act on escape sequences, which by default it prints as they are.
func allowEscapes(out *os.File) (restore func(), err error) {
	console := windows.Handle(out.Fd())
	var mode uint32
	if err = windows.GetConsoleMode(console, &mode); err == nil {
		err = windows.SetConsoleMode(console, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
	if err != nil {
		return nil, fmt.Errorf("this console cannot show top (%w); use `resmgr status`", err)
	}
	return func() { _ = windows.SetConsoleMode(console, mode) }, nil
}
