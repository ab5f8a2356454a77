package simulate

import (
	"fmt"
	"io"
	"strconv"

	"github.com/resmgr/resmgr/internal/base/bytesize"
	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// Sample is the state at the end of a frame. The scratch figures are that frame's peaks.
type Sample struct {
	Frame         int     `json:"frame"`
	LinearBytes   uint64  `json:"linear_bytes"`
	StackBytes    uint64  `json:"stack_bytes"`
	Particles     uint64  `json:"particles"`
	Blobs         uint64  `json:"blobs"`
	BlobBytes     uint64  `json:"blob_bytes"`
	FreeRanges    uint64  `json:"free_ranges"`
	LargestFree   uint64  `json:"largest_free"`
	Failures      uint64  `json:"allocation_failures"` // since the first frame
	Fragmentation float64 `json:"fragmentation"`
}

const csvHeader = "frame,linear_bytes,stack_bytes,particles,blobs,blob_bytes,free_ranges,largest_free,allocation_failures,fragmentation\n"

func (s *Sample) appendCSV(b []byte) []byte {
	for _, n := range [...]uint64{
		uint64(s.Frame), s.LinearBytes, s.StackBytes, s.Particles, s.Blobs, s.BlobBytes, s.FreeRanges, s.LargestFree, s.Failures,
	} {
		b = append(strconv.AppendUint(b, n, 10), ',')
	}
	return append(strconv.AppendFloat(b, s.Fragmentation, 'f', 6, 64), '\n')
}

// Result is the account of a run. Its final figures are taken before anything is torn down.
type Result struct {
	Schema           int                `json:"schema"`
	Scenario         string             `json:"scenario"`
	Frames           int                `json:"frames"`
	Seed             uint64             `json:"seed"`
	Failures         uint64             `json:"allocation_failures"`
	PeakParticles    uint64             `json:"peak_particles"`
	MaxFragmentation float64            `json:"max_fragmentation"`
	FinalFreeRanges  uint64             `json:"final_free_ranges"`
	FinalBlobs       uint64             `json:"final_blobs"`
	Allocators       []report.Allocator `json:"allocators"`
	Samples          []Sample           `json:"samples"`
}

// WriteJSON writes the result as one object.
func (r *Result) WriteJSON(w io.Writer) error { return text.WriteJSON(w, r) }

// WriteText writes a table of the samples, and a summary.
func (r *Result) WriteText(w io.Writer) error {
	out := fmt.Sprintf("Scenario %s, %s, seed %d\n\n", r.Scenario, text.Count(r.Frames, "frame"), r.Seed)
	if len(r.Samples) > 0 {
		out += r.sampleTable() + "\n"
	}
	_, err := io.WriteString(w, out+r.usageTable()+"\n"+text.Table("", "lr", [][]string{
		{"allocation failures", decimal(r.Failures)},
		{"peak particles", decimal(r.PeakParticles)},
		{"max fragmentation", percent(r.MaxFragmentation)},
		{"final blobs", decimal(r.FinalBlobs)},
		{"final free ranges", decimal(r.FinalFreeRanges)},
	}))
	return err
}

func (r *Result) sampleTable() string {
	rows := [][]string{{"frame", "linear", "stack", "particles", "blobs", "blob bytes", "free ranges", "fragmentation", "failures"}}
	for _, s := range r.Samples {
		rows = append(rows, []string{
			strconv.Itoa(s.Frame), bytesize.Format(s.LinearBytes), bytesize.Format(s.StackBytes), decimal(s.Particles),
			decimal(s.Blobs), bytesize.Format(s.BlobBytes), decimal(s.FreeRanges), percent(s.Fragmentation), decimal(s.Failures),
		})
	}
	return text.Table("", "rrrrrrrrr", rows)
}

func (r *Result) usageTable() string {
	rows := [][]string{{"allocator", "kind", "size", "peak", "allocations", "failures"}}
	for _, u := range r.Allocators {
		rows = append(rows, []string{
			u.Name, u.Kind, bytesize.Format(u.Size), bytesize.Format(u.Peak), decimal(u.Allocs), decimal(u.Failures),
		})
	}
	return text.Table("", "llrrrr", rows)
}

func decimal(n uint64) string      { return strconv.FormatUint(n, 10) }
func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
