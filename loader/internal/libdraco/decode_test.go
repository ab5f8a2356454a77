//go:build draco && linux && cgo

package libdraco

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/device/sim"
	"github.com/resmgr/resmgr/internal/dev/testdev"
	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/loader/internal/gltf"
)

var streamsFile = flag.String("streams", "testdata/streams.json", "what testdata/generate.cjs printed")

type stream struct {
	Name              string
	Indices, Vertices int
	Attributes        []gltf.DracoAttribute
	Sum, Data         []byte
	// A stream of the corpus is here instead of in Data.
	File           string
	Offset, Length int
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func streams(tb testing.TB, path string) (all []stream) {
	tb.Helper()
	if err := json.Unmarshal(must(os.ReadFile(path)), &all); err != nil {
		tb.Fatal(err)
	}
	for i, s := range all {
		if s.File != "" {
			all[i].Data = must(os.ReadFile(testenv.Corpus(tb, s.File)))[s.Offset:][:s.Length]
		}
	}
	return all
}

// room returns what the stream's accessors would declare.
func (s stream) room() ([]uint32, []gltf.DracoAttribute) {
	sizes := map[int]int{5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4}
	attributes := slices.Clone(s.Attributes)
	for i, a := range attributes {
		attributes[i].Data = make([]byte, s.Vertices*a.Components*sizes[a.ComponentType])
	}
	return make([]uint32, s.Indices), attributes
}

func (s stream) decode() ([]uint32, []gltf.DracoAttribute, error) {
	indices, attributes := s.room()
	return indices, attributes, decode(s.Data, indices, attributes)
}

func (s stream) equalsReference(t *testing.T) {
	t.Helper()
	indices, attributes, err := s.decode()
	all := must(binary.Append(nil, binary.LittleEndian, indices))
	for _, a := range attributes {
		all = append(all, a.Data...)
	}
	if sum := sha256.Sum256(all); err != nil || !bytes.Equal(sum[:], s.Sum) {
		t.Errorf("%s differs from the reference; the error is %v", s.Name, err)
	}
}

func TestStreamsDecodeAsInTheReference(t *testing.T) {
	var wg sync.WaitGroup
	for _, s := range slices.Repeat(streams(t, *streamsFile), 3) {
		wg.Go(func() { s.equalsReference(t) })
	}
	wg.Wait()
}

func TestCorpusDecodesAsInTheReference(t *testing.T) {
	for _, s := range streams(t, "testdata/corpus.json") {
		s.equalsReference(t)
	}
}

// sheet holds the first of the streams.
const sheet = "../../draco/testdata/sheet.gltf"

func TestLoadUsesThePackage(t *testing.T) {
	m := must(resmgr.New(testdev.Sim(t, sim.Options{}), resmgr.Options{}))
	a := must(loader.Load(m, sheet, loader.Options{OnCreate: m.Flush}))
	indices, attributes, _ := streams(t, "testdata/streams.json")[0].decode()
	if a.Draws[0].IndexCount != len(indices) || !bytes.Contains(must(m.ReadBuffer(a.Buffers[0].Handle)), attributes[0].Data) {
		t.Errorf("the geometry differs in %+v", a.Draws[0])
	}

	// The positions are zeros but for one, and the stream gives only the indices.
	sparse := strings.NewReplacer(`"bufferView":0,"attributes":{"POSITION":0}`, `"bufferView":0,"attributes":{}`,
		`"count":81`, `"count":81,"sparse":{"count":1,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0}}`)
	files := fstest.MapFS{"a.gltf": {Data: []byte(sparse.Replace(string(must(os.ReadFile(sheet)))))}}
	if b, err := loader.LoadFS(m, files, "a.gltf", loader.Options{}); err != nil || b.Draws[0].IndexCount != len(indices) || b.Release() != nil {
		t.Errorf("positions outside the stream: %v", err)
	}

	strip := bytes.Replace(must(os.ReadFile(sheet)), []byte(`"mode":4`), []byte(`"mode":5`), 1)
	if _, err := loader.LoadFS(m, fstest.MapFS{"a.gltf": {Data: strip}}, "a.gltf", loader.Options{}); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a triangle strip: %v", err)
	}
	if err := errors.Join(a.Release(), m.Close()); err != nil {
		t.Error(err)
	}
}

func TestAccessorsMayCountMoreThanTheStreamHas(t *testing.T) {
	s := streams(t, *streamsFile)[0]
	indices, attributes, _ := s.decode()
	s.Indices, s.Vertices = s.Indices+3, s.Vertices+1
	padded, more, err := s.decode()
	last, positions := indices[len(indices)-1], attributes[0].Data
	if err != nil || !slices.Equal(padded, append(indices, last, last, last)) || !bytes.Equal(more[0].Data, append(positions, positions[len(positions)-12:]...)) {
		t.Errorf("the last index and vertex are not repeated; the error is %v", err)
	}
}

func TestAPrimitiveWithoutIndicesGetsEveryCorner(t *testing.T) {
	s := streams(t, *streamsFile)[0]
	indices, attributes, _ := s.decode()
	var want []byte
	for _, i := range indices {
		want = append(want, attributes[0].Data[12*i:][:12]...)
	}
	s.Indices, s.Vertices = 0, s.Indices
	if _, got, err := s.decode(); err != nil || !bytes.Equal(got[0].Data, want) {
		t.Errorf("the corners differ; the error is %v", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	// The header of an edgebreaker mesh, with as many vertices, faces and symbols.
	many := string(binary.AppendUvarint(nil, 1e8))
	huge := "DRACO\x02\x02\x01\x01\x00\x00\x00" + many + many + "\x00" + many + "\x00"
	for want, damage := range map[string]func(*stream){
		"libdraco refuses the stream: Not a Draco file":        func(s *stream) { s.Data = []byte("plain text, and no mesh") },
		"libdraco refuses the stream":                          func(s *stream) { s.Data = s.Data[:len(s.Data)/2] },
		"needs over 32 MiB to decode":                          func(s *stream) { s.Data = []byte(huge) },
		"has 384 indices, but the accessor's count is 3":       func(s *stream) { s.Indices = 3 },
		"has 81 vertices, but the accessor's count is 80":      func(s *stream) { s.Vertices = 80 },
		"has no attribute -1":                                  func(s *stream) { s.Attributes[0].ID = -1 },
		"attribute 0 has 3 components, but its accessor has 2": func(s *stream) { s.Attributes[0].Components = 2 },
		"attribute 7 has no value of its accessor's component": func(s *stream) { s.Attributes[7].ComponentType = 5121 },
	} {
		s := streams(t, *streamsFile)[0]
		damage(&s)
		if _, _, err := s.decode(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAWorkersEndIsAnError(t *testing.T) {
	s := streams(t, *streamsFile)[0]
	indices, attributes := s.room()
	l := limitsFor(s.Data, indices, attributes)
	w := must(startWorker())
	if err := w.process.Process.Signal(syscall.SIGSEGV); err != nil {
		t.Fatal(err)
	}
	if err := w.decode(l, s.Data, indices, attributes); err == nil || !strings.Contains(err.Error(), "damaged: signal: segmentation fault") {
		t.Errorf("after a crash: %v", err)
	}

	// Padding so many indices takes several ticks of the kernel's clock.
	l = limits{memory: 1 << 30, time: time.Microsecond}
	if err := decodeWithin(l, s.Data, make([]uint32, 1<<24), attributes); err == nil || !strings.Contains(err.Error(), "took far longer") {
		t.Errorf("out of time: %v", err)
	}

	w = must(startWorker())
	w.rest()
	if err := w.process.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	s.equalsReference(t)
}

func TestAnIdleWorkerEnds(t *testing.T) {
	w := must(startWorker())
	w.rest()
	w.expiry.Reset(0)
	for w.process.Process.Signal(syscall.Signal(0)) == nil {
		time.Sleep(time.Millisecond)
	}
	if takeIdle() == w {
		t.Error("it is still offered")
	}
}

// A user's newer compiler may find more to warn of, so only this test makes warnings errors.
func TestTheWorkerCompilesWithoutWarnings(t *testing.T) {
	testenv.Heavy(t)
	if out, err := exec.Command("g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "worker.cc").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func FuzzDecode(f *testing.F) {
	all := streams(f, *streamsFile)
	for _, s := range all {
		f.Add(s.Data, uint16(s.Indices), uint8(s.Vertices), uint8(0xff))
	}
	f.Fuzz(func(t *testing.T, data []byte, indexCount uint16, vertices, wanted uint8) {
		s := stream{Data: data, Indices: int(indexCount), Vertices: int(vertices), Attributes: all[0].Attributes[:1]}
		for i, a := range all[0].Attributes {
			if wanted>>i&1 != 0 {
				s.Attributes = append(slices.Clip(s.Attributes), a)
			}
		}
		if indices, _, err := s.decode(); err == nil && len(indices) > 0 && int(slices.Max(indices)) >= s.Vertices {
			t.Errorf("index %d is past the %d vertices", slices.Max(indices), s.Vertices)
		}
	})
}

// BenchmarkDecode counts decoded bytes. The small streams show what a request costs; give large ones through -streams.
func BenchmarkDecode(b *testing.B) {
	for _, s := range streams(b, *streamsFile) {
		b.Run(s.Name, func(b *testing.B) {
			indices, attributes := s.room()
			size := 4 * len(indices)
			for _, a := range attributes {
				size += len(a.Data)
			}
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := decode(s.Data, indices, attributes); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
