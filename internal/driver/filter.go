package driver

import "github.com/resmgr/resmgr/pixel"

// Filterer is a Driver that may sample a format which it cannot filter. It is safe from any goroutine.
type Filterer interface {
	// Filters reports whether a sampler can blend the texels of a format that the device samples.
	Filters(pixel.Format) bool
}

// Filters asks a Filterer. Any other driver filters all but integers, as OpenGL does.
func Filters(d Driver, f pixel.Format) bool {
	if filterer, ok := d.(Filterer); ok {
		return filterer.Filters(f)
	}
	return !f.Integer()
}
