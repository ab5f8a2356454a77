package meshopt

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/reference"
)

var streamsFile = flag.String("streams", "testdata/streams.json", "what testdata/generate.cjs printed")

type stream struct {
	Name, Mode, Filter string
	Stride, Count      int
	Sum, Data          []byte
}

func streams(tb testing.TB) (all []stream) {
	tb.Helper()
	text, err := os.ReadFile(*streamsFile)
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return all
}

func TestStreamsDecodeAsInTheReference(t *testing.T) {
	decodeAll(t, streams(t))
}

func TestLargerStreamsFromTheReference(t *testing.T) {
	var all []stream
	if err := json.Unmarshal(reference.Node(t, nil, "testdata/generate.cjs", "150"), &all); err != nil || len(all) == 0 {
		t.Fatal("no streams:", err)
	}
	decodeAll(t, all)
}

func decodeAll(t *testing.T, all []stream) {
	t.Helper()
	for _, s := range all {
		dst := bytes.Repeat([]byte{0xcc}, s.Count*s.Stride)
		err := Decode(dst, s.Data, s.Stride, s.Mode, s.Filter)
		if sum := sha256.Sum256(dst); err != nil || !bytes.Equal(sum[:], s.Sum) {
			t.Errorf("%s (%s, %s) differs from the reference; the error is %v", s.Name, s.Mode, s.Filter, err)
		}
	}
}

// The streams reach only a part of each table.
func TestTablesEqualTheFormulas(t *testing.T) {
	for i := range uint32(1 << 17) {
		element := i * 0x9e3779b1
		if i%2 == 0 {
			element = element&0xff000000 | 127<<16 | i/2
		}
		normal, colour := le.AppendUint32(nil, element), le.AppendUint32(nil, element)
		octahedral(normal, 4)
		color(colour, 4)
		y, co, cg := int32(byte(element)), int32(int8(element>>8)), int32(int8(element>>16))
		alpha, full := alphaOf(uint16(element >> 24))
		var want []byte
		for _, v := range []int32{y + co - cg, y + cg, y - co - cg, alpha} {
			want = append(want, byte(scaled(v, 255/float32(full))))
		}
		if le.Uint32(normal) != normal8(element)|element&0xff000000 || !bytes.Equal(colour, want) {
			t.Fatalf("%#08x gives the normal %v and the colour %v", element, normal, colour)
		}
	}
}

func TestABodyOfAnyOtherLengthIsRefused(t *testing.T) {
	for _, s := range streams(t) {
		tail := trianglesTail
		switch s.Data[0] {
		case attributesHeader0:
			tail = max(s.Stride, minTail0)
		case attributesHeader1:
			tail = max(s.Stride+s.Stride/4, minTail1)
		case indicesHeader:
			tail = indicesTail
		}
		dst, end := make([]byte, s.Count*s.Stride), len(s.Data)-tail
		for n := 1; n <= end+1; n++ {
			src := slices.Clip(slices.Concat(s.Data[:n], s.Data[end:]))
			if err := Decode(dst, src, s.Stride, s.Mode, s.Filter); (err == nil) != (n == end) {
				t.Fatalf("%s, with %d bytes of %d before its tail: %v", s.Name, n, end, err)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	for _, c := range []struct {
		size, stride            int
		mode, filter, src, want string
	}{
		{4, 0, "ATTRIBUTES", "NONE", "", "byteStride 0 does not divide"},
		{6, 6, "ATTRIBUTES", "NONE", "", "needs a multiple of 4"},
		{4, 4, "POINTS", "NONE", "", `mode is "POINTS"`},
		{4, 4, "ATTRIBUTES", "BLUR", "", `filter is "BLUR"`},
		{4, 4, "ATTRIBUTES", "QUATERNION", "", "QUATERNION needs one of [8]"},
		{4, 4, "INDICES", "COLOR", "", "INDICES takes none"},
		{3, 1, "TRIANGLES", "NONE", "", "TRIANGLES needs 2 or 4"},
		{8, 2, "TRIANGLES", "NONE", "", "count is 4"},
		{1 << 20, 4, "ATTRIBUTES", "NONE", "\xa1" + zeros(99), "byteLength is 100, but a count of 262144 needs at least 1049"},
		{4, 4, "ATTRIBUTES", "NONE", "\xa2" + zeros(99), "starts with 0xa2"},
		{4, 4, "ATTRIBUTES", "NONE", "\xa0" + zeros(30), "ends before"},
		{4, 4, "ATTRIBUTES", "NONE", "\xa0" + zeros(99), "goes on after"},
		{4, 4, "ATTRIBUTES", "NONE", "\xa1\xaa" + zeros(23) + "\x11", "channel 0 has the unknown mode 0x11"},
		{6, 2, "TRIANGLES", "NONE", "\xe1\x00" + zeros(16), "no earlier one has"},
		{6, 2, "TRIANGLES", "NONE", "\xe1\xfe\x10" + zeros(16), "no earlier one has"},
		{6, 2, "TRIANGLES", "NONE", "\xe1\xf0\x0f" + zeros(15), "entry 0 of the stream's table"},
		{2, 2, "INDICES", "NONE", "\xd1\x80\x80\x80\x80\x80" + zeros(5), "more than 5 bytes"},
	} {
		if err := Decode(make([]byte, c.size), []byte(c.src), c.stride, c.mode, c.filter); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	modes := []string{"ATTRIBUTES", "TRIANGLES", "INDICES"}
	names := []string{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"}
	for _, s := range streams(f) {
		f.Add(s.Data, uint16(s.Count), uint8(s.Stride-1), uint8(slices.Index(modes, s.Mode)), uint8(slices.Index(names, s.Filter)))
	}
	f.Fuzz(func(t *testing.T, src []byte, count uint16, strideLess1, mode, filter uint8) {
		stride := int(strideLess1) + 1
		decode := func(fill byte) ([]byte, error) {
			dst := bytes.Repeat([]byte{fill}, int(count%4096)*stride)
			return dst, Decode(dst, slices.Clip(src), stride, modes[int(mode)%len(modes)], names[int(filter)%len(names)])
		}
		if first, err := decode(0); err == nil {
			if second, err := decode(0xff); err != nil || !bytes.Equal(first, second) {
				t.Fatalf("the result depends on what the destination held; the error is %v", err)
			}
		}
	})
}

// BenchmarkDecode counts decoded bytes. A processor learns the branches of the
// small streams by heart, so take figures from large ones, through -streams.
func BenchmarkDecode(b *testing.B) {
	for _, s := range streams(b) {
		b.Run(s.Name, func(b *testing.B) {
			dst := make([]byte, s.Count*s.Stride)
			b.SetBytes(int64(len(dst)))
			for b.Loop() {
				if err := Decode(dst, s.Data, s.Stride, s.Mode, s.Filter); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
