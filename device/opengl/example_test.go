package opengl_test

import (
	"errors"
	"fmt"
	"log"
	"runtime"

	"github.com/resmgr/resmgr/device/opengl"
)

func ExampleAttach() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// A program makes its context current here, as with GLFW's window.MakeContextCurrent.

	dev, err := opengl.Attach(opengl.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer dev.Close()
	log.Printf("%s, OpenGL %s", dev.Info().Name, dev.Info().Version)
}

func ExampleOpen() {
	dev, err := opengl.Open(opengl.Options{})
	switch {
	case errors.Is(err, opengl.ErrNoDriver):
		log.Print(err) // package sim needs no driver
	case err != nil:
		log.Fatal(err)
	default:
		defer dev.Close()
		log.Printf("%s, OpenGL %s", dev.Info().Name, dev.Info().Version)
	}
	fmt.Println("ready")
	// Output: ready
}
