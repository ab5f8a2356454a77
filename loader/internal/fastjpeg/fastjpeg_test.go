package fastjpeg

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// matchStandard allows the difference of 1 that two correct transforms may have.
func matchStandard(t *testing.T, data []byte) {
	t.Helper()
	matchTwin(t, data, data)
}

// matchTwin holds data to what the standard library makes of a file with the same coefficients.
func matchTwin(t *testing.T, data, twin []byte) {
	t.Helper()
	picture, err := jpeg.Decode(bytes.NewReader(twin))
	if err != nil {
		t.Fatal(err)
	}
	want, rows := picture.(*image.YCbCr), 0
	far := func(a, b byte) bool { return max(a, b)-min(a, b) > 1 }
	ok := Decode(data, want.Rect.Dx(), want.Rect.Dy(), func(top int, strip *image.YCbCr) {
		for y := range strip.Rect.Dy() {
			for x := range strip.Rect.Dx() {
				if a, b := strip.YCbCrAt(x, y), want.YCbCrAt(x, top+y); far(a.Y, b.Y) || far(a.Cb, b.Cb) || far(a.Cr, b.Cr) {
					t.Fatalf("(%d, %d) is %v, want %v", x, top+y, a, b)
				}
			}
			rows++
		}
	})
	if !ok || rows != want.Rect.Dy() {
		t.Errorf("accepted %v, with %d rows", ok, rows)
	}
}

func TestNoise(t *testing.T) {
	for _, quality := range []int{1, 50, 100} {
		var b bytes.Buffer
		if err := jpeg.Encode(&b, fixture.Noise(67, 35, 1), &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		matchStandard(t, b.Bytes())
	}
}

// restarted returns a picture of three like units, with a restart marker between them.
func restarted() []byte {
	data := fixture.JPEG(fixture.Noise(16, 16, 2))
	data[bytes.Index(data, []byte{0xff, sof0})+8] = 48
	at := bytes.Index(data, []byte{0xff, sos})
	unit := data[at+14 : len(data)-2]
	return bytes.Join([][]byte{data[:at], {0xff, dri, 0, 4, 0, 1}, data[at : at+14], unit, {0xff, rst0}, unit, {0xff, rst0 + 1}, unit, {0xff, eoi}}, nil)
}

func TestRestarts(t *testing.T) { matchStandard(t, restarted()) }

func sampleFile(tb testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// progressive.jpg is baseline.jpg after `jpegtran -progressive -restart 2B`.
func TestProgressiveRestarts(t *testing.T) {
	matchTwin(t, sampleFile(t, "progressive.jpg"), sampleFile(t, "baseline.jpg"))
}

func TestLamp(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testenv.Corpus(t, "scenes", "LightsPunctualLamp"), "material0_basecolor.jpeg"))
	if err != nil {
		t.Fatal(err)
	}
	matchStandard(t, data)
}

func FuzzDecode(f *testing.F) {
	f.Add(restarted())
	f.Add(fixture.JPEG(fixture.Noise(48, 16, 0)))
	f.Add(sampleFile(f, "progressive.jpg"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, size := range []image.Point{{48, 16}, {35, 19}} {
			rows := 0
			if Decode(data, size.X, size.Y, func(_ int, strip *image.YCbCr) { rows += strip.Rect.Dy() }) && rows != size.Y {
				t.Errorf("accepted with %d rows", rows)
			}
		}
	})
}
