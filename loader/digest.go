package loader

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/resmgr/resmgr/internal/record/digest"
	"github.com/resmgr/resmgr/loader/internal/gltf"
	"github.com/resmgr/resmgr/loader/internal/stored"
	"github.com/resmgr/resmgr/loader/internal/texels"
)

const digestChunk = 1 << 20

// hidden gives digest.Hidden an unexported name as a field.
type hidden = digest.Hidden

func giveHashers(parts []Part) {
	for i := range parts {
		p := &parts[i]
		p.hidden = digest.Hide(digest.Hasher{Whole: p.hashWhole, Sample: p.hashSample, Footprint: p.footprint})
		giveHashers(p.Fallbacks)
	}
}

// comparedByTop reports whether a picture is too large to make its levels only
// for a hash. It can then equal other pictures, but no texture file.
func comparedByTop(im *texels.Image) bool { return im.Payload == 0 && im.Size > maxDecoding }

func (p *Part) hashWhole() (sums digest.Sums, err error) {
	sums.All, err = p.hash(func(h io.Writer, store *gltf.Store) error {
		if p.encoded != nil {
			fmt.Fprint(h, strings.TrimPrefix(p.Name, p.File))
			return copyFiles(h, p.encoded)
		}
		if p.buffer != nil {
			content, err := p.buffer.Build(store)
			if err == nil {
				_, err = h.Write(content)
			}
			return err
		}
		im, file, err := p.open(store)
		switch {
		case err != nil:
			return err
		case p.direct:
			file = io.NewSectionReader(im, 0, im.Size)
		case comparedByTop(im) && !im.Streams():
			fmt.Fprint(h, im.Format, p.Linear) // even its top is too large to decode, so its file stands for it
		case comparedByTop(im):
			fmt.Fprint(h, im.Format, im.Width, im.Height)
			return im.WriteTop(h)
		case p.Encoding == "":
			content, err := im.Decode()
			if err != nil {
				return err
			}
			if _, _, texel := im.Format.Block(); im.Payload == 0 {
				sums.Top = xxh3.Hash128(content[:im.Width*im.Height*texel]).Bytes()
			}
			_, err = h.Write(content)
			return err
		}
		_, err = io.CopyBuffer(h, file, make([]byte, min(file.Size(), digestChunk)))
		return err
	})
	return sums, err
}

func copyFiles(w io.Writer, paths []string) error {
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, f)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (p *Part) hashSample() (sums digest.Sums, err error) {
	if !p.direct {
		return sums, errors.ErrUnsupported
	}
	sums.All, err = p.hash(func(h io.Writer, store *gltf.Store) error {
		im, _, err := p.open(store)
		if err != nil {
			return err
		}
		const pieces = 4
		piece := make([]byte, min(im.Size/pieces, 1024))
		for i := range int64(pieces) {
			if err := stored.Fill(im, piece, im.Size*i/pieces); err != nil {
				return err
			}
			if _, err := h.Write(piece); err != nil {
				return err
			}
		}
		return nil
	})
	return sums, err
}

func (p *Part) hash(write func(io.Writer, *gltf.Store) error) (sum [16]byte, err error) {
	r := p.origin.read()
	defer r.close()
	h := xxh3.New()
	if err := write(h, r.store); err != nil {
		return sum, fmt.Errorf("%s: %w", p.Name, err)
	}
	return h.Sum128().Bytes(), nil
}
