package glwatch

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/interpose/account"
	"github.com/resmgr/resmgr/internal/interpose/stream"
	"github.com/resmgr/resmgr/internal/interpose/symbols"
	"github.com/resmgr/resmgr/pixel"
	"github.com/resmgr/resmgr/report"
)

const (
	rgb      = 0x1907 // GL_RGB
	rgba     = 0x1908 // GL_RGBA
	rgba8    = 0x8058 // GL_RGBA8
	rgb16F   = 0x881B // GL_RGB16F
	dxt1     = 0x83F0 // GL_COMPRESSED_RGB_S3TC_DXT1_EXT
	pvrtc    = 0x8C00 // GL_COMPRESSED_RGB_PVRTC_4BPPV1_IMG
	minusOne = math.MaxUint64
)

type words map[int]uint64

// event makes what the shim sends. Of several values for a word, the last holds.
func event(o op, sets ...words) *stream.Event {
	e := &stream.Event{Call: "glSomething", Thread: 1, Words: make([]uint64, wHashLow+1)}
	e.Words[wOp], e.Words[wDone], e.Words[wWidth], e.Words[wHeight], e.Words[wDepth] = uint64(o), 1, 1, 1, 1
	for _, set := range sets {
		for i, w := range set {
			e.Words[i] = w
		}
	}
	return e
}

func texImage(name, side uint64, more ...words) *stream.Event {
	return event(opImage, append([]words{{wName: name, wTarget: texture2D, wInternal: rgba8, wWidth: side, wHeight: side, wFormat: rgba}}, more...)...)
}

func texCall(o op, name, side uint64, more ...words) *stream.Event {
	e := texImage(name, side, more...)
	e.Words[wOp] = uint64(o)
	return e
}

func bufferCall(o op, name, size uint64, more ...words) *stream.Event {
	return event(o, append([]words{{wName: name, wTarget: vertexBuffer, wSize: size, wFlags: staticDraw}}, more...)...)
}

func data(hash uint64) words { return words{wUploaded: 4096, wContent: contentHashed, wHashLow: hash} }

func deleted(names ...uint64) *stream.Event {
	e := event(opDeleteTextures)
	e.Words = append(e.Words[:wName], names...)
	return e
}

// bindOf makes a batch of one call.
func bindOf(o op, target, name uint64) *stream.Event {
	e := event(opBinds)
	e.Words = append(e.Words[:wTarget], uint64(o)|target<<16, name)
	return e
}

func withText(e *stream.Event, text string) *stream.Event {
	e.Text = text
	return e
}

type events = []*stream.Event

type rig struct {
	*Watcher
	books *account.Books
}

// newRig has context 1 current, and a budget of 1 MiB.
func newRig(renderer string, then ...*stream.Event) rig {
	books := account.New([]string{"test"}, budget.Profile{VRAM: budget.Budget{Limit: 1 << 20}})
	r := rig{New(books.NewProcess("test", func([]uint64) []symbols.Call { return nil }, nil)), books}
	r.Take(withText(event(opCurrent, words{wName: 1, wSize: 16384}), renderer))
	for _, e := range then {
		r.Take(e)
	}
	return r
}

func (r rig) close() *report.Snapshot {
	r.End()
	r.Watcher.books.End()
	return r.books.Close(account.Ending{How: "exit"})
}

func TestCharges(t *testing.T) {
	mipmap := event(opMipmap, words{wName: 1})
	for name, c := range map[string]struct {
		events events
		want   uint64
	}{
		"rgb is padded":        {events{texImage(1, 4, words{wInternal: rgb}), texImage(2, 4, words{wInternal: rgb16F})}, 64 + 128},
		"channels counted":     {events{texImage(1, 4, words{wInternal: 2})}, 32},
		"unsized by type":      {events{texImage(1, 4, words{wInternal: rgb, wType: type565})}, 32},
		"whole blocks":         {events{texImage(1, 5, words{wInternal: dxt1}), mipmap}, 32 + 8 + 8},
		"unknown compression":  {events{texImage(1, 8, words{wInternal: pvrtc, wSize: 32})}, 32},
		"redefined":            {events{texImage(1, 8), texImage(1, 4)}, 64},
		"emptied":              {events{texImage(1, 8), texImage(1, 0), bufferCall(opBufferData, 1, 9), bufferCall(opBufferData, 1, 0)}, 0},
		"imported":             {events{texImage(1, 8), event(opImportTexture, words{wName: 1})}, 0},
		"mipmaps twice":        {events{texImage(1, 4), mipmap, mipmap}, 84},
		"immutable mipmaps":    {events{texCall(opStorage, 1, 4, words{wLevel: 2}), mipmap}, 80},
		"layers stay":          {events{texCall(opStorage, 1, 4, words{wTarget: texture1DArray, wLevel: 3})}, 64 + 32 + 16},
		"cube array":           {events{texCall(opStorage, 1, 2, words{wTarget: textureCubeArray, wDepth: 12, wLevel: 2})}, 12 * 20},
		"sparse buffer":        {events{bufferCall(opBufferStorage, 1, 1<<30, words{wFlags: sparseStorage})}, 0},
		"kinds have own names": {events{texImage(1, 4), bufferCall(opBufferData, 1, 9), deleted(0, 1, 1, 7)}, 9},
		"reused name":          {events{texCall(opStorage, 1, 8), deleted(1), texImage(1, 4)}, 64},
		"a view holds on":      {events{texCall(opStorage, 1, 4), event(opView, words{wName: 2, wOther: 1}), deleted(1)}, 64},
		"and lets go":          {events{texCall(opStorage, 1, 4), event(opView, words{wName: 2, wOther: 1}), deleted(1, 2)}, 0},
		"default textures":     {events{texImage(0, 4), texImage(0, 4, words{wTarget: textureRectangle}), bufferCall(opBufferData, 0, 9)}, 128},
		"not taken":            {events{texImage(1, 4, words{wDone: 0})}, 0},
		"no context":           {events{event(opCurrent), texImage(1, 4)}, 0},
	} {
		if got, _ := newRig("gpu", c.events...).books.Used(); got != c.want {
			t.Errorf("%s: %d bytes, want %d", name, got, c.want)
		}
	}
}

func TestGLESSizesByType(t *testing.T) {
	if es, gl := formatOf(rgba, typeHalfFloatOES, true), formatOf(rgba, typeFloat, false); es != pixel.RGBA16F || gl != pixel.RGBA8 {
		t.Errorf("GLES has %v, and OpenGL %v", es, gl)
	}
}

func TestOverVulkanIsFree(t *testing.T) {
	for renderer, want := range map[string]uint64{
		"zink Vulkan 1.3(RADV)": 0, "ANGLE (AMD, Vulkan 1.3.0 (RADV), radv)": 0, "ANGLE (Mesa, llvmpipe, OpenGL 4.5)": 64, "llvmpipe": 64,
	} {
		if got, _ := newRig(renderer, texImage(1, 4)).books.Used(); got != want {
			t.Errorf("%s: %d bytes, want %d", renderer, got, want)
		}
	}
}

func TestQuestions(t *testing.T) {
	for name, c := range map[string]struct {
		question *stream.Event
		allowed  bool
	}{
		"in place of itself": {texImage(1, 512), true},
		"one byte more":      {bufferCall(opBufferData, 1, 1), false},
		"mipmaps":            {event(opMipmap, words{wName: 1}), false},
		// The driver has other errors for these.
		"too wide":        {texImage(2, 16385), true},
		"negative":        {bufferCall(opBufferData, 1, minusOne), true},
		"no buffer":       {bufferCall(opBufferData, 0, 1), true},
		"no format":       {texImage(2, 4, words{wInternal: 5}), true},
		"no target":       {texImage(2, 4, words{wTarget: vertexBuffer}), true},
		"too many levels": {texCall(opStorage, 2, 4, words{wLevel: 4}), true},
		"oblong cube":     {texImage(2, 4, words{wTarget: firstFace, wHeight: 8}), true},
	} {
		r := newRig("gpu", texImage(1, 512))
		c.question.Ask = true
		allowed := r.Take(c.question)
		if used, _ := r.books.Used(); allowed != c.allowed || used != 1<<20 {
			t.Errorf("%s: allowed is %v, and %d bytes are used", name, allowed, used)
		}
	}
}

func TestDuplicates(t *testing.T) {
	const twins, again = "content[texture 1 texture 2]2", "reupload[texture 1]2"
	a, b, swap := texImage(1, 32, data(1)), texImage(2, 32, data(1)), event(opSwap)
	part := func(name, hash uint64) *stream.Event { return texCall(opSubimage, name, 16, data(hash)) }
	for name, c := range map[string]struct {
		events events
		want   string
	}{
		"alike":              {events{a, b}, twins},
		"gone by the end":    {events{a, b, deleted(1, 2)}, twins},
		"by another way":     {events{a, texCall(opStorage, 2, 32), texCall(opSubimage, 2, 32, data(1))}, twins},
		"patched alike":      {events{a, b, part(1, 2), part(2, 2)}, twins},
		"patched apart":      {events{a, b, part(1, 2), part(2, 3)}, ""},
		"another shape":      {events{a, texImage(2, 16, words{wHeight: 64}, data(1))}, ""},
		"another format":     {events{a, texImage(1, 32, words{wInternal: rgb}, data(1))}, ""},
		"alike only so far":  {events{a, b, texImage(2, 16, words{wLevel: 1})}, ""},
		"trading places":     {events{a, texImage(2, 32, data(2)), swap, texImage(2, 32, data(1)), texImage(1, 32, data(2))}, ""},
		"copied into":        {events{a, b, event(opChangeTexture, words{wName: 2})}, ""},
		"drawn to":           {events{bindOf(opAttachTexture, 0, 1), a, a, b}, ""},
		"sent again":         {events{a, swap, a}, again},
		"restored":           {events{a, event(opChangeTexture, words{wName: 1}), a}, ""},
		"made anew":          {events{a, deleted(1), a}, again},
		"each face":          {events{texImage(1, 32, words{wTarget: firstFace}, data(1)), texImage(1, 32, words{wTarget: lastFace}, data(1))}, ""},
		"static buffers":     {events{bufferCall(opBufferData, 1, 4096, data(1)), bufferCall(opBufferData, 2, 4096, data(1))}, "content[buffer 1 buffer 2]2"},
		"buffers in turn":    {events{bufferCall(opBufferData, 1, 4096, data(1), words{wFlags: streamDraw}), bufferCall(opBufferData, 2, 4096, data(1), words{wFlags: streamDraw})}, ""},
		"bound for a shader": {events{bufferCall(opBufferData, 1, 4096, data(1)), bufferCall(opBufferData, 2, 4096, data(1)), bindOf(opBindIndexed, storageBuffer, 1), bufferCall(opBufferData, 1, 4096, data(1))}, ""},
		"reset for a shader": {events{bufferCall(opBufferData, 1, 4096, data(1), words{wTarget: storageBuffer}), bufferCall(opBufferSubdata, 1, 4096, data(1))}, ""},
	} {
		var got []string
		for _, d := range newRig("gpu", c.events...).close().Duplicates {
			got = append(got, fmt.Sprintf("%s%v%d", d.Kind, d.Names, d.Copies))
		}
		if strings.Join(got, ";") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReuploads(t *testing.T) {
	a := texImage(1, 64, data(1))
	level, blank := texImage(1, 32, words{wLevel: 1}, data(2)), texImage(1, 64)
	tile := func(x, hash uint64) *stream.Event { return texCall(opSubimage, 1, 32, words{wX: x}, data(hash)) }
	many := events{bufferCall(opBufferData, 1, 1<<20, words{wFlags: dynamicDraw})}
	for i := range uint64(2 * 200) {
		many = append(many, bufferCall(opBufferSubdata, 1, 4096, words{wX: i % 200 * 4096}, data(i%200)))
	}
	for name, c := range map[string]struct {
		events         events
		pieces, copies int
	}{
		"with its levels":     {events{a, level, a, level, a, level}, 2, 3},
		"in tiles":            {events{blank, tile(0, 1), tile(32, 2), tile(0, 1), tile(32, 2)}, 2, 2},
		"one tile of two":     {events{blank, tile(0, 1), tile(32, 2), tile(0, 1), tile(32, 3), tile(0, 1)}, 1, 3},
		"each picture twice":  {events{blank, tile(0, 1), tile(0, 1), tile(0, 2), tile(0, 2)}, 1, 3},
		"orphaned":            {events{blank, tile(0, 1), blank, tile(0, 1)}, 1, 2},
		"in very many pieces": {many, mostWrites - 1, 2},
		"painted over":        {events{blank, tile(0, 1), tile(31, 2), tile(0, 1)}, 0, 0},
		"by unknown bytes":    {events{blank, tile(0, 1), texCall(opSubimage, 1, 1, words{wUploaded: 4}), tile(0, 1)}, 0, 0},
		"by mipmaps":          {events{a, level, event(opMipmap, words{wName: 1}), level}, 0, 0},
		"grown":               {events{blank, tile(0, 1), texImage(1, 128), tile(0, 1)}, 0, 0},
	} {
		s := newRig("gpu", c.events...).close()
		var got report.Duplicate
		if len(s.Duplicates) > 0 {
			got = s.Duplicates[0]
		}
		if bytes := uint64(c.pieces) * 4096; len(s.Duplicates) > 1 || got.Bytes != bytes || got.Copies != c.copies || s.Transfers.Redundant != bytes*uint64(c.copies-1) {
			t.Errorf("%s: %+v, and %d bytes are redundant", name, s.Duplicates, s.Transfers.Redundant)
		}
	}
}

func TestLeaksHaveTheirLabels(t *testing.T) {
	label := func(name uint64, text string) *stream.Event {
		return withText(event(opLabel, words{wTarget: aTexture, wName: name}), text)
	}
	s := newRig("gpu",
		label(1, "before"), texImage(1, 4), texImage(2, 4), label(2, "after"), texImage(3, 4), label(3, "taken back"), label(3, ""),
		label(4, "deleted"), deleted(4), texImage(4, 4), label(5, "no storage"), texImage(0, 4),
		event(opDestroy, words{wName: 1}), event(opCurrent),
	).close()
	if len(s.Leaks) != 1 || !slices.Equal(s.Leaks[0].Names, []string{"before", "after", "texture 3", "texture 4"}) || len(s.Run.AliveAtExit) > 0 {
		t.Errorf("leaks %+v, alive %+v", s.Leaks, s.Run.AliveAtExit)
	}
}

func TestAnyEventsLeaveSoundBooks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []uint64{3, 64, 4096, 1 << 20, 1 << 31, 1 << 44, 1 << 63, minusOne, texture3D, textureCube, firstFace, aTexture, aBuffer, dxt1, pvrtc}
	charged := false
	for range 200 {
		r := newRig("gpu")
		for range 300 {
			e := texCall(op(random.IntN(int(opRenderbuffer)+2)), random.Uint64N(3), 8, words{wSize: 4096, wOther: random.Uint64N(3)}, data(1))
			for range random.IntN(4) {
				e.Words[wTarget+random.IntN(len(e.Words)-wTarget)] = odd[random.IntN(len(odd))]
			}
			if e.Ask = random.IntN(8) == 0; random.IntN(8) == 0 {
				e.Words = e.Words[:random.IntN(len(e.Words))]
			}
			r.Take(e)
			used, _ := r.books.Used()
			if charged = charged || used > 0; used > 1<<58 {
				t.Fatalf("%d bytes are used after %+v", used, e)
			}
		}
		r.close()
		if used, _ := r.books.Used(); used != 0 {
			t.Fatalf("%d bytes are left", used)
		}
	}
	if !charged {
		t.Error("no event was understood")
	}
}
