package texels

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/loader/internal/sniff"
)

func readFile(tb testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestCorpus(t *testing.T) {
	table := testenv.Corpus(t, "textures", "EXPECTED.tsv")
	for _, line := range strings.Split(strings.TrimSpace(string(readFile(t, table))), "\n")[1:] {
		want := strings.Split(line, "\t")
		t.Run(want[0], func(t *testing.T) {
			data := readFile(t, filepath.Join(filepath.Dir(table), want[0]))
			im, err := open(data, true)
			if err != nil {
				t.Fatal(err)
			}
			got := strings.Fields(fmt.Sprintln(im.Container, im.FormatName(), im.Width, im.Height, im.Depth, im.Layers, im.Faces, im.Levels, im.Payload))
			for i, field := range got {
				if want[i+1] != "-" && want[i+1] != field {
					t.Fatalf("got %v, want %v", got, want[1:])
				}
			}
			content, err := im.Decode()
			if err != nil || im.Basis.Kind != NotBasis && !im.Basis.SRGB {
				t.Fatal(im.Basis, err)
			}
			if im.Container == sniff.PNG || im.Container == sniff.JPEG {
				picture, _, err := image.Decode(bytes.NewReader(data))
				if err != nil {
					t.Fatal(err)
				}
				// A JPEG's luma and chroma may each differ by 1.
				matchPicture(t, content, picture, map[sniff.Kind]float64{sniff.JPEG: 3}[im.Container])
			}
			for i := range 50 {
				// Half of the cuts fall in the header.
				at := len(data) * i / 50
				for _, at := range []int{at, min(at, 5*i)} {
					cut, err := open(data[:at], true)
					if err != nil {
						continue
					}
					if part, err := cut.Decode(); cut.Header != im.Header || err == nil && !bytes.Equal(part, content) {
						t.Fatalf("cut at %d, it reads as something else: %+v", at, cut.Header)
					}
				}
			}
		})
	}
}

// BenchmarkLampImages compares decoding with mips to the standard library's decoding alone.
func BenchmarkLampImages(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(b, "scenes", "LightsPunctualLamp"), "material0*"))
	for _, path := range paths {
		data := readFile(b, path)
		b.Run(filepath.Base(path)+"/texels", func(b *testing.B) {
			for b.Loop() {
				decode(b, data, !strings.Contains(path, "color") && !strings.Contains(path, "emissive"))
			}
		})
		b.Run(filepath.Base(path)+"/standard", func(b *testing.B) {
			for b.Loop() {
				if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
