package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/internal/cli/opendevice"
	"github.com/resmgr/resmgr/pixel"
)

// With their mips, the textures come to a little more than the pool.
const textureCount, textureSide = 80, 512

func runClient() (err error) {
	dev, err := opendevice.Open(*deviceName, opendevice.Options{Validate: *validate})
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, dev.Close())
		for _, message := range dev.Messages() {
			err = errors.Join(err, fmt.Errorf("validation: %s", message))
		}
	}()
	// Sharing is all that the daemon asks of a program. Evictable textures let it give memory back.
	m, err := resmgr.New(dev.Device, resmgr.Options{Sharing: &resmgr.Sharing{Name: *clientName, Minimum: 16 << 20}})
	if err != nil {
		return err
	}
	var textures []resmgr.Texture
	defer func() {
		for _, t := range textures {
			err = errors.Join(err, m.Release(t))
		}
		err = errors.Join(err, m.Close())
	}()
	for i := range textureCount {
		t, err := m.NewTextureFrom(resmgr.TextureDesc{
			Name: fmt.Sprint(*clientName, "/", i), Format: pixel.RGBA8,
			Width: textureSide, Height: textureSide, Levels: resmgr.AllLevels, Evictable: true,
		}, shade(i))
		if err != nil {
			return err
		}
		textures = append(textures, t)
	}
	return renderLoop(m, textures)
}

// renderLoop takes each number on standard input as a new priority.
func renderLoop(m *resmgr.Manager, textures []resmgr.Texture) error {
	priorities := make(chan int)
	go func() {
		defer close(priorities)
		for priority := 0; ; priorities <- priority {
			if _, err := fmt.Scan(&priority); err != nil {
				return
			}
		}
	}()
	for vsync := time.Tick(time.Second / 60); ; {
		var err error
		select {
		case <-vsync:
			err = frame(m, textures)
		case priority, open := <-priorities:
			if !open {
				return nil
			}
			err = m.SetSharingPriority(priority)
		}
		if err != nil {
			return err
		}
	}
}

func frame(m *resmgr.Manager, textures []resmgr.Texture) error {
	if err := m.BeginFrame(); err != nil {
		return err
	}
	for _, t := range textures {
		if _, err := m.UseTexture(t); err != nil {
			return err
		}
	}
	return m.EndFrame()
}

// shade is the Source of a texture of one grey.
type shade byte

func (s shade) ReadAt(p []byte, _ int64) (int, error) {
	for filled := copy(p, []byte{byte(s)}); filled < len(p); {
		filled += copy(p[filled:], p[:filled])
	}
	return len(p), nil
}
