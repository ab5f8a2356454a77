package resmgr

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// endedByCtrlC is STATUS_CONTROL_C_EXIT, with which Windows ends a program that has no handler.
const endedByCtrlC = 0xC000013A - 1<<32

// ReportOnCrash has the report written, as Close would, if the program gets
// SIGINT or SIGTERM or the calling goroutine panics. The program then ends as it
// would have. Defer the function that it returns, after deferring Close:
//
//	defer m.ReportOnCrash()()
//
// A program that handles those signals itself should call Close instead.
func (m *Manager) ReportOnCrash() (stop func()) {
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		// An ignored signal would not end the program, which would then be deaf to the other.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		select {
		case <-done:
		case s := <-signals:
			m.engine.Core().ReportNow(fmt.Sprintf("stopped by a signal (%v)", s))
			signal.Reset(s)
			// Windows cannot send a process a signal.
			if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(s) != nil {
				os.Exit(endedByCtrlC)
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(done)
		if p := recover(); p != nil {
			m.engine.Core().ReportNow("stopped by a panic")
			panic(p)
		}
	}
}
