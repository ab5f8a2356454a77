// Package reference runs other people's decoders under node, for tests to compare resmgr's with.
//
// They come from npm, which `make test` does without. So the tests skip unless
// $RESMGR_NPM names what scripts/npm.sh has installed. `make test-reference`
// sees to that, and runs the tests that have Reference in their names.
package reference

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/pixel"
)

// Node runs node with the packages on its path, and returns what it prints.
func Node(tb testing.TB, stdin []byte, args ...string) []byte {
	tb.Helper()
	prefix := os.Getenv("RESMGR_NPM")
	if prefix == "" {
		tb.Skip("`make test-reference` runs this")
	}
	if _, err := exec.LookPath("node"); err != nil {
		testenv.Missing(tb, "node", err)
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), "node", args...)
	cmd.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(prefix, "node_modules"))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &complaints
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("node: %v\n%s", err, &complaints)
	}
	return out
}

//go:embed transcode.cjs
var transcoder string

// targets has the transcoder's numbers for formats.
var targets = map[pixel.Format]int{
	pixel.ETC2RGB8: 0, pixel.ETC2RGBA8: 1, pixel.BC1RGB: 2, pixel.BC1: 2, pixel.BC3: 3, pixel.BC4: 4, pixel.BC5: 5,
	pixel.BC7: 6, pixel.ASTC4x4: 10, pixel.RGBA8: 13, pixel.EACR11: 20, pixel.EACRG11: 21,
}

// Basis is a job for three.js's transcoder.
type Basis struct {
	// File is a KTX2 or .basis file. The transcoder reads no KTX2 volume.
	File []byte
	// To is a format that is not sRGB.
	To pixel.Format
	// Green makes BC5 and EACRG11 take their second channel from the green of a UASTC KTX2 file, not its alpha.
	Green bool
}

// Transcode returns every level, laid out as a texture's content.
func (b Basis) Transcode(tb testing.TB) []byte {
	tb.Helper()
	return b.TranscodeEach(tb, b.To)[b.To]
}

// TranscodeEach is Transcode for several formats in place of To. It starts node only once.
func (b Basis) TranscodeEach(tb testing.TB, formats ...pixel.Format) map[pixel.Format][]byte {
	tb.Helper()
	out, each := b.run(tb, 1, formats...), map[pixel.Format][]byte{}
	for _, to := range formats {
		end := 16 + binary.NativeEndian.Uint64(out[8:])
		each[to], out = out[16:end], out[end:]
	}
	return each
}

// Time returns the least that it takes to open the file and transcode all of it, over some runs in one process.
func (b Basis) Time(tb testing.TB, runs int) time.Duration {
	tb.Helper()
	return time.Duration(binary.NativeEndian.Uint64(b.run(tb, runs, b.To)))
}

func (b Basis) run(tb testing.TB, runs int, formats ...pixel.Format) []byte {
	tb.Helper()
	second := "3"
	if b.Green {
		second = "1"
	}
	args := []string{"-e", transcoder, second, strconv.Itoa(runs)}
	for _, to := range formats {
		target, ok := targets[to]
		if !ok {
			tb.Fatalf("the reference does not make %v", to)
		}
		args = append(args, strconv.Itoa(target))
	}
	return Node(tb, b.File, args...)
}
