package driver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/resmgr/resmgr/budget"
)

// Admits returns why the target of a profile cannot take a texture, if so.
func Admits(p *budget.Profile, spec *Spec) error {
	if spec.Shape == Buffer {
		return nil
	}
	if side := max(spec.Width, spec.Height, spec.Depth); p.MaxTextureSize != 0 && int(side) > p.MaxTextureSize {
		return fmt.Errorf("a side of %d is above the %d of profile %q: %w", side, p.MaxTextureSize, p.Name, errors.ErrUnsupported)
	}
	if p.Formats != nil && !slices.Contains(p.Formats, spec.Format) {
		return fmt.Errorf("%v is not among the formats of profile %q: %w", spec.Format, p.Name, errors.ErrUnsupported)
	}
	return nil
}
