package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
)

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

// lifeCells gives a resource's usage, the frame that made it and that of its last use.
func (r *Resource) lifeCells() []string {
	l := r.Life
	if l == nil {
		return []string{"-", "-", "-"}
	}
	lastUsed := "-"
	if l.LastUsed > 0 {
		lastUsed = strconv.FormatUint(l.LastUsed, 10)
	}
	return []string{text.Escape(cmp.Or(strings.Join(l.Usage, ", "), "-")), strconv.FormatUint(l.Made, 10), lastUsed}
}

// objectText says what the textures and buffers of a leak or a duplicate are.
func objectText(objects []Resource) string {
	var out strings.Builder
	for _, r := range objects {
		if r.Life == nil || r.Kind == Memory {
			continue
		}
		what, use := strings.TrimSpace(shape(r)+" "+text.Escape(r.Format)), "no use seen"
		if len(r.Life.Usage) > 0 {
			what += " (" + text.Escape(strings.Join(r.Life.Usage, ", ")) + ")"
		}
		if r.Life.LastUsed > 0 {
			use = fmt.Sprint("last used in frame ", r.Life.LastUsed)
		}
		fmt.Fprintf(&out, "    %s: %s, made in frame %d, %s\n", text.Name(r.Name), what, r.Life.Made, use)
	}
	return out.String()
}
