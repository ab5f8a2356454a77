// Package ebitenwatch gives an Ebitengine game's textures the stacks of the game, from the notes of native/c/ebiten.c.
//
// A game makes an image, which costs nothing yet. Ebitengine places it when it is first used, and again if it moves: on
// an atlas or alone. A placement that needs a new texture queues one, and the render thread makes those in order.
// Placements never overlap. Arguments do not tell which image is placed, but they do tell its size.
package ebitenwatch

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/resmgr/resmgr/internal/interpose/glwatch"
	"github.com/resmgr/resmgr/internal/interpose/stream"
)

// The kinds of notes, in the order of native/c/ebiten.c, with their arguments.
const (
	imageMade      = iota // its bounds: left, top, right and bottom
	placementBegun        // none that are used
	atlasTried            // a receiver, and the width and the height with padding
	textureQueued         // the width, the height, and whether it is the window, which needs no texture
	unknownCode
	readOnlyCode
	tooManyNotes
)

const (
	stackAt   = 5 // among a note's words
	padding   = 1
	leastSide = 16 // of a texture

	engine = "github.com/hajimehoshi/ebiten/v2/internal/"
	// These make and place images for which there is no note of imageMade.
	makeMipmap, antialias = engine + "mipmap.(*Mipmap).level", engine + "ui.(*bigOffscreenImage).drawTriangles"
	// These place images that the game used between frames, and those that move.
	runDeferred, beginFrame = engine + "atlas.flushDeferred", engine + "atlas.BeginFrame"
	// This makes each texture that was queued. Any other is the program's own, or a library's.
	makeTexture = engine + "graphicscommand.(*newImageCommand).Exec"
)

// Unchecked is what the report of a game says was not checked. An atlas doubles, and so grows too seldom to be a finding.
const Unchecked = "growth among the images that share an Ebitengine atlas"

type size struct{ width, height uint64 }

// rounded returns the size of the texture that Ebitengine makes when it queues one of this size.
func (s size) rounded() size {
	side := func(n uint64) uint64 { return 1 << bits.Len64(max(n, leastSide)-1) }
	return size{side(s.width), side(s.height)}
}

// origin is where the images of one size were made.
type origin struct {
	stack   []uint64 // as much of their stacks as they all share
	several bool     // the stacks differ
}

type placement struct {
	stack          []uint64
	image, texture size // zero until they are known
}

// Watcher follows one process.
type Watcher struct {
	within  func(returns []uint64, functions ...string) bool
	warn    func(why string)
	origins map[size]origin
	latest  *placement
	queue   []*placement // whose textures are yet to be made
	active  bool         // notes have come, and no warning has been given
	stopped string       // why notes are no longer followed
	drew    bool
}

// New returns a watcher. within tells whether a stack has one of some functions. warn is called at most once, when a
// texture of Ebitengine's first keeps the render thread's stack, with the reason.
func New(within func(returns []uint64, functions ...string) bool, warn func(why string)) *Watcher {
	white := size{3, 3} // an image of Ebitengine's own, which it makes without a note
	return &Watcher{within: within, warn: warn, origins: map[size]origin{white: {several: true}}}
}

// Note takes one of the shim's notes.
func (w *Watcher) Note(e *stream.Event) {
	if w.stopped != "" {
		return
	}
	w.active = true
	stack := e.Words[min(stackAt, len(e.Words)):]
	switch e.Word(0) {
	case imageMade:
		w.made(size{e.Word(3) - e.Word(1), e.Word(4) - e.Word(2)}, stack)
	case placementBegun:
		w.latest = &placement{stack: slices.Clone(stack)}
	case atlasTried:
		if w.latest != nil {
			w.placing(size{e.Word(2) - padding, e.Word(3) - padding})
		}
	case textureQueued:
		if isWindow := uint8(e.Word(3)) != 0; !isWindow {
			w.queued(size{e.Word(1), e.Word(2)})
		}
	case unknownCode:
		w.stop("resmgr does not know this build of Ebitengine")
	case readOnlyCode:
		w.stop("its code could not be changed as it started")
	case tooManyNotes:
		w.stop("it made more images at once than resmgr can note")
	}
}

// stop does not warn yet, since a program that links Ebitengine may never draw with it.
func (w *Watcher) stop(why string) { w.stopped, w.origins, w.queue = why, nil, nil }

func (w *Watcher) made(image size, stack []uint64) {
	o, known := w.origins[image]
	if !known {
		w.origins[image] = origin{stack: slices.Clone(stack)}
	} else if !slices.Equal(o.stack, stack) {
		shared := 0
		for shared < min(len(o.stack), len(stack)) && o.stack[shared] == stack[shared] {
			shared++
		}
		w.origins[image] = origin{o.stack[:shared], true}
	}
}

// placing gives the latest placement its image's size.
func (w *Watcher) placing(image size) {
	if w.latest.image != image && w.within(w.latest.stack, makeMipmap, antialias) {
		w.made(image, w.latest.stack)
	}
	w.latest.image = image
}

func (w *Watcher) queued(texture size) {
	if w.latest == nil || w.latest.texture != (size{}) {
		w.stop("Ebitengine asked for a texture in a way that resmgr does not know")
		return
	}
	w.latest.texture = texture.rounded()
	w.queue = append(w.queue, w.latest)
	// An image that is alone has its texture's size. One that starts an atlas tries that next.
	if w.latest.image == (size{}) {
		w.placing(texture)
	}
}

// Attribute replaces the stack of a call that makes a texture, or asks whether it may.
func (w *Watcher) Attribute(e *stream.Event) {
	if !w.active || e.Call != "glTexImage2D" {
		return
	}
	if width, height := glwatch.Size(e); len(w.queue) > 0 && w.queue[0].texture == (size{width, height}) {
		e.Stack, w.drew = append(e.Stack[:0], w.stackOf(w.queue[0])...), true
		if !e.Ask {
			w.queue = w.queue[1:]
		}
	} else if w.within(e.Stack, makeTexture) {
		w.stop(cmp.Or(w.stopped, "Ebitengine made a texture that resmgr did not expect"))
		w.warn(w.stopped)
		w.active, w.drew = false, true
	}
}

// Drew reports whether Ebitengine has made a texture.
func (w *Watcher) Drew() bool { return w.drew }

// stackOf prefers the call that made the image, if there is no doubt about that, and then the game's first use of it.
func (w *Watcher) stackOf(p *placement) []uint64 {
	o := w.origins[p.image]
	if len(o.stack) > 0 && (!o.several || w.within(p.stack, runDeferred, beginFrame)) {
		return o.stack
	}
	return p.stack
}
