package report

// Life is what `resmgr run` has seen of an object, from its making to its end. Frames count from 1.
type Life struct {
	// Usage is what it is for, such as "sampled" or "vertex": as declared to Vulkan, or as bound in OpenGL.
	Usage []string `json:"usage,omitempty"`
	Made  uint64   `json:"made"`
	// LastUsed is 0 if no use was seen.
	LastUsed uint64 `json:"last_used"`
	// Thumbnail is a small PNG file of what was uploaded to a texture, if that was asked for.
	Thumbnail []byte `json:"thumbnail,omitempty"`
}
