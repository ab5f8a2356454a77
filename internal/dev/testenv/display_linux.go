package testenv

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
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

// OnScreen reports whether the display that StartDisplay gave a folder shows a picture, with its corner at x, y.
func OnScreen(folder string, picture *image.NRGBA, x, y int) (bool, error) {
	// The file is an XWD: a header, a colour map, and rows of blue, green, red and padding.
	file, err := os.ReadFile(filepath.Join(folder, "Xvfb_screen0"))
	if err != nil {
		return false, err
	}
	field := func(i int) int { return int(binary.BigEndian.Uint32(file[4*i:])) }
	pixels, pitch := file[field(0)+12*field(19):], field(12)
	for row := range picture.Rect.Dy() {
		for column := range picture.Rect.Dx() {
			shown := pixels[(y+row)*pitch+4*(x+column):]
			r, g, b, _ := picture.At(column, row).RGBA()
			for i, want := range [...]uint8{uint8(b >> 8), uint8(g >> 8), uint8(r >> 8)} {
				if max(shown[i], want)-min(shown[i], want) > 2 {
					return false, nil
				}
			}
		}
	}
	return true, nil
}
