package loader

import (
	"bytes"
	"errors"
	"sync"

	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader/internal/texels"
	"github.com/resmgr/resmgr/pixel"
)

// addProbes lets `resmgr check` ask what only the loader knows of an image.
func (p *Part) addProbes(s *shipping.Source, im *texels.Image) {
	hd, o, image := im.Header, p.origin, p.image
	s.Refusal = func(plan shipping.Plan) error { return texels.NewReshape(hd, plan).Check() }

	// Most colour pictures show in their first row that they are not grey, so only
	// alpha is worth a decode that cannot stop early.
	mayBeGrey := len(image.Slots) == 0 && !s.Grey && im.Streams()
	mayBeOpaque := !s.Opaque && (im.Streams() || !comparedByTop(im))
	if !s.Picture || hd.Format == pixel.RGBA16F || hd.Format == pixel.RGBA32F || !mayBeGrey && !mayBeOpaque {
		return
	}
	s.Scan = sync.OnceValues(func() (grey, opaque bool) {
		r := o.read()
		defer r.close()
		im, err := openImage(r.store.Section(image.Span), image, false)
		if err != nil {
			return s.Grey, s.Opaque
		}
		_, _, size := im.Format.Block()
		scan := &texelScan{channel: size / 4, grey: len(image.Slots) == 0, opaque: !s.Opaque}
		if im.Streams() {
			err = im.WriteTop(scan)
		} else if err = im.Vet(); err == nil {
			top := make([]byte, im.Width*im.Height*size)
			if _, err = im.ReadAt(top, 0); err == nil {
				_, err = scan.Write(top)
			}
		}
		if err != nil {
			return s.Grey, s.Opaque
		}
		return scan.grey, true
	})
}

// texelScan takes whole RGBA texels. It fails at the first that is not opaque, or once nothing is left to find.
type texelScan struct {
	channel      int  // bytes
	grey, opaque bool // what it still seeks
}

var errScanOver = errors.New("the picture is no simpler than its header says")

func (s *texelScan) Write(texels []byte) (int, error) {
	for n, t := s.channel, texels; len(t) >= 4*n; t = t[4*n:] {
		s.grey = s.grey && bytes.Equal(t[:2*n], t[n:3*n])
		if t[3*n]&t[4*n-1] != 0xff || !s.grey && !s.opaque {
			return 0, errScanOver
		}
	}
	return len(texels), nil
}
