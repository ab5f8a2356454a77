package loader_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/fixture"
	"github.com/resmgr/resmgr/loader"
)

func TestAWrongChecksumInAZipIsAnError(t *testing.T) {
	for name, data := range map[string][]byte{
		"photo.jpg": fixture.JPEG(fixture.Noise(128, 128, 1)),
		"raw.dds":   fixture.DDS(28, 64, 64, 1, 1, false, fixture.Noise(64, 64, 1).Pix),
		// It is one byte longer than the head that tells its kind.
		"row.dds": fixture.DDS(61, 365, 1, 1, 1, false, make([]byte, 365)),
	} {
		var b bytes.Buffer
		z, size := zip.NewWriter(&b), uint64(len(data))
		must(must(z.CreateRaw(&zip.FileHeader{Name: name, CRC32: ^crc32.ChecksumIEEE(data), CompressedSize64: size, UncompressedSize64: size})).Write(data))
		check(t, z.Close())
		a, err := loader.LoadFS(onSim(t), must(zip.NewReader(bytes.NewReader(b.Bytes()), int64(b.Len()))), name, loader.Options{})
		if check(t, a.Release()); !errors.Is(err, zip.ErrChecksum) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
