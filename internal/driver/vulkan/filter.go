//go:build cgo

package vulkan

import "github.com/resmgr/resmgr/pixel"

const formatLinearFilter = 0x1000 // VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT

// Filters implements driver.Filterer.
func (d *Driver) Filters(f pixel.Format) bool {
	return f.Valid() && d.config.GPU.FormatFeatures(uint32(f))&formatLinearFilter != 0
}
