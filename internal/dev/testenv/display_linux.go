package testenv

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

// StartDisplay starts Xvfb on a free display, with its screen as the file Xvfb_screen0 in a folder, and returns the value for DISPLAY.
func StartDisplay(folder string) (name string, stop func(), err error) {
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset", "-fbdir", folder)
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = server.Process.Signal(syscall.SIGTERM) // so that it removes its socket
		_ = server.Wait()
	}
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		stop()
		return "", nil, fmt.Errorf("it did not start: %w", err)
	}
	return ":" + strings.TrimSpace(number), stop, nil
}
