// Package demo plays a generated scene that has two faults planted in it, to
// show what a report looks like.
package demo

import (
	"errors"
	"io"
	"io/fs"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/device"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

// The planted faults: Copy has the content of Original, and Leaked is never released.
const (
	Original = "props/crate"
	Copy     = "props/crate_copy"
	Leaked   = "ui/loading_screen"
)

const frames = 8

// Run plays the scene. The Snapshot is that of the last frame, with the leaks that Close found.
func Run(dev *device.Device) (*report.Snapshot, error) {
	profile := budget.Profile{Name: "demo", VRAM: budget.Budget{Limit: 256 << 20}}
	(*driver.Device)(dev).SetAlone()
	m, err := resmgr.New(dev, resmgr.Options{Profile: profile, Report: io.Discard})
	if err != nil {
		return nil, err
	}
	s := &scene{m: m}
	err = s.play()
	snap := m.Snapshot()
	err = errors.Join(err, s.release())
	closeErr := m.Close()
	if unwritten, ok := errors.AsType[*fs.PathError](closeErr); ok { // RESMGR_REPORT's file
		err = errors.Join(err, unwritten)
	} else if !errors.Is(closeErr, resmgr.ErrLeaked) {
		err = errors.Join(err, closeErr)
	}
	if err != nil {
		return nil, err
	}
	snap.Leaks = m.Snapshot().Leaks
	return snap, nil
}

type scene struct {
	m        *resmgr.Manager
	textures []resmgr.Texture
	buffers  []resmgr.Buffer
	err      error // the first failure to create; nothing is made after it
}

func (s *scene) play() error {
	if err := s.showLoadingScreen(); err != nil {
		return err
	}
	if s.build(); s.err != nil {
		return s.err
	}
	for range frames {
		if err := s.frame(); err != nil {
			return err
		}
	}
	return s.m.WaitIdle()
}

// showLoadingScreen drops its handle, which is the planted leak.
func (s *scene) showLoadingScreen() error {
	desc := resmgr.TextureDesc{Name: Leaked, Category: "ui", Format: pixel.RGBA8SRGB, Width: 1024, Height: 1024, Levels: 1}
	_, err := s.m.NewTexture(desc, pattern(desc.Width, 1, 0))
	return err
}

func (s *scene) build() {
	for _, t := range []struct {
		name, category string
		format         pixel.Format
		side           int
		seed           uint64
	}{
		{"terrain/albedo", "terrain", pixel.RGBA8SRGB, 2048, 1},
		{"terrain/detail", "terrain", pixel.RGBA8, 512, 2},
		{"hero/albedo", "characters", pixel.RGBA8SRGB, 1024, 3},
		{"hero/roughness", "characters", pixel.RGBA8, 512, 4},
		{Original, "props", pixel.RGBA8SRGB, 1024, 5},
		{Copy, "props", pixel.RGBA8SRGB, 1024, 5},
	} {
		s.texture(resmgr.TextureDesc{Name: t.name, Category: t.category, Format: t.format, Width: t.side, Height: t.side,
			Levels: resmgr.AllLevels, GenerateMips: true}, pattern(t.side, 1, t.seed))
	}
	s.texture(resmgr.TextureDesc{Name: "sky", Category: "sky", Format: pixel.RGBA8SRGB, Width: 512, Height: 512,
		Cube: true, Levels: resmgr.AllLevels, GenerateMips: true}, pattern(512, 6, 6))

	for _, d := range []resmgr.TextureDesc{
		{Name: "frame/color", Format: pixel.RGBA16F, Width: 1920, Height: 1080},
		{Name: "frame/depth", Format: pixel.D32F, Width: 1920, Height: 1080},
		{Name: "sun/shadow_cascades", Format: pixel.D16, Width: 1024, Height: 1024, Layers: 4},
	} {
		d.Category, d.Levels, d.Usage = "render targets", 1, resmgr.RenderTarget|resmgr.Sampled
		s.texture(d, nil)
	}

	s.mesh("terrain/ground", "terrain", 384)
	s.mesh("hero/body", "characters", 128)
	s.mesh("props/barrel", "props", 24)
}

func (s *scene) texture(desc resmgr.TextureDesc, data []byte) {
	if s.err != nil {
		return
	}
	var t resmgr.Texture
	if t, s.err = s.m.NewTexture(desc, data); s.err == nil {
		s.textures = append(s.textures, t)
	}
}

func (s *scene) mesh(name, category string, side int) {
	vertices, indices := grid(side)
	s.buffer(resmgr.BufferDesc{Name: name + ".vertices", Category: category, Usage: resmgr.Vertex}, vertices)
	s.buffer(resmgr.BufferDesc{Name: name + ".indices", Category: category, Usage: resmgr.Index}, indices)
}

func (s *scene) buffer(desc resmgr.BufferDesc, data []byte) {
	if s.err != nil {
		return
	}
	desc.Size = uint64(len(data))
	var b resmgr.Buffer
	if b, s.err = s.m.NewBuffer(desc, data); s.err == nil {
		s.buffers = append(s.buffers, b)
	}
}

// frame asks for every native object, as a renderer would before it draws.
func (s *scene) frame() error {
	if err := s.m.BeginFrame(); err != nil {
		return err
	}
	var errs []error
	for _, t := range s.textures {
		_, err := s.m.UseTexture(t)
		errs = append(errs, err)
	}
	for _, b := range s.buffers {
		_, err := s.m.UseBuffer(b)
		errs = append(errs, err)
	}
	return errors.Join(append(errs, s.m.EndFrame())...)
}

func (s *scene) release() error {
	var errs []error
	for _, t := range s.textures {
		errs = append(errs, s.m.Release(t))
	}
	for _, b := range s.buffers {
		errs = append(errs, s.m.Release(b))
	}
	return errors.Join(errs...)
}
