// Package avif lets package loader read AVIF files and EXT_texture_avif. Import it for its effect:
//
//	import _ "github.com/resmgr/resmgr/loader/avif"
//
// It is a package apart for its size: github.com/gen2brain/avif holds libavif as
// WebAssembly, and a compiler for that. It needs no cgo. It uses the system's
// libavif instead where that is recent, unless the build has -tags nodynamic.
package avif

import (
	"bytes"
	"errors"
	"fmt"
	"image"

	codec "github.com/gen2brain/avif"

	"github.com/resmgr/resmgr/loader/internal/texels"
)

func init() { texels.LinkedAVIF = &texels.Codec{Size: size, Decode: decode} }

// alphaType marks the item that holds a picture's alpha.
const alphaType = "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha"

var errDamaged = errors.New("its AV1 data is damaged")

// decode gives straight alpha. The codec multiplies colour by alpha, which loses
// the colour of clear texels. So colour comes from a pass with the alpha item hidden.
func decode(dst, file []byte, width, height int) error {
	h, err := parse(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	if h.width != width || h.height != height {
		return errors.New("the file has changed since it was opened")
	}
	opaque := file
	at := bytes.Index(file[h.metaStart:h.metaEnd], []byte(alphaType))
	if at >= 0 {
		opaque = bytes.Clone(file)
		meta := opaque[h.metaStart:h.metaEnd]
		copy(meta, bytes.ReplaceAll(meta, []byte(alphaType), bytes.ToUpper([]byte(alphaType))))
	}
	colour, err := h.texels(opaque)
	if err != nil {
		return err
	}
	if copy(dst, colour); at < 0 {
		return nil
	}
	multiplied, err := h.texels(file)
	if err != nil {
		return err
	}
	for i := 3; i < len(dst); i += 4 {
		alpha := int(multiplied[i])
		dst[i] = byte(alpha)
		for c := i - 3; h.premultiplied && alpha > 0 && c < i; c++ {
			dst[c] = byte(min((int(dst[c])*255+alpha/2)/alpha, 255))
		}
	}
	return nil
}

// texels runs the codec, and returns RGBA of 8 bits.
func (h header) texels(file []byte) ([]byte, error) {
	// The codec allocates by its own reading of the header, which must therefore agree with the one that was checked.
	c, err := codec.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("libavif refuses its header: %w", err)
	}
	if c.Width != h.width || c.Height != h.height {
		return nil, fmt.Errorf("it holds %d×%d texels, but its header declares %d×%d", c.Width, c.Height, h.width, h.height)
	}
	// The codec reports no error for a frame that fails. Only one that it has decoded gets its duration, which is 1 for a still.
	all, err := codec.DecodeAll(bytes.NewReader(file))
	if err != nil || all == nil || len(all.Image) != 1 || all.Delay[0] != 1 {
		return nil, errDamaged
	}
	switch im := all.Image[0].(type) {
	case *image.RGBA:
		return im.Pix, nil
	case *image.RGBA64:
		narrow := im.Pix[:len(im.Pix)/2]
		for i := range narrow {
			narrow[i] = byte((uint32(big.Uint16(im.Pix[2*i:])) + 128) / 257)
		}
		return narrow, nil
	}
	return nil, errDamaged
}
