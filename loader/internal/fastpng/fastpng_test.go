package fastpng

import (
	"bytes"
	"compress/zlib"
	"hash/crc32"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/fixture"
)

func chunk(name string, body []byte) []byte {
	data := slices.Concat(be.AppendUint32(nil, uint32(len(body))), []byte(name), body)
	return be.AppendUint32(data, crc32.ChecksumIEEE(data[4:]))
}

// FuzzFilters takes any bytes for filtered rows, and holds the result to the standard library's.
func FuzzFilters(f *testing.F) {
	noise := fixture.Noise(128, 128, 0).Pix
	f.Add(noise, byte(60), true)
	f.Add(noise, byte(33), false)
	f.Add(noise[:99], byte(0), false)
	f.Fuzz(func(t *testing.T, rows []byte, width byte, alpha bool) {
		w, step, colour := int(width)+1, 3, byte(colourRGB)
		if alpha {
			step, colour = 4, withRGBA
		}
		h := len(rows) / (1 + w*step)
		if h == 0 {
			return
		}
		var stream bytes.Buffer
		z, _ := zlib.NewWriterLevel(&stream, zlib.HuffmanOnly)
		for row := range slices.Chunk(rows[:h*(1+w*step)], 1+w*step) {
			_, _ = z.Write(append([]byte{row[0] % 5}, row[1:]...))
		}
		z.Close()
		size := be.AppendUint32(be.AppendUint32(nil, uint32(w)), uint32(h))
		data := slices.Concat([]byte("\x89PNG\r\n\x1a\n"), chunk("IHDR", append(size, 8, colour, 0, 0, 0)),
			chunk("IDAT", stream.Next(5)), chunk("IDAT", stream.Bytes()), chunk("IEND", nil))
		picture, err := png.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		var want []byte
		if alpha {
			want = picture.(*image.NRGBA).Pix
		} else {
			want = picture.(*image.RGBA).Pix
		}
		got := make([]byte, 4*w*h)
		if !Decode(got, data) || !bytes.Equal(got, want) {
			t.Error("the texels differ")
		}
		if data[len(data)-17]++; Decode(got, data) {
			t.Error("a damaged chunk was accepted")
		}
	})
}
