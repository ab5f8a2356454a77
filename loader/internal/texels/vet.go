package texels

import "github.com/resmgr/resmgr/loader/internal/stored"

// Vet refuses a file that fails its CRC, or has far less content than its header declares. It allocates
// little, and must precede any allocation by Size. It is for once in each load, not for each read of a level.
func (im *Image) Vet() (err error) {
	switch {
	case im.basis != nil:
		err = im.basis.Vet(im.r)
	case im.texture != nil:
		err = im.texture.Prove(im.r, nil)
	case im.picture.skim != nil:
		_, _, texel := im.Format.Block()
		err = stored.Prove(int64(im.Width)*int64(im.Height)*int64(texel), im.size, func(n int64) error {
			return im.picture.skim(im.file(), n/int64(texel))
		})
	}
	if err != nil {
		return im.explain(err)
	}
	return nil
}
