// Package bytesize reads and writes sizes as people do.
package bytesize

import "fmt"

// Format writes a size in binary units, with one decimal: "85.3 MiB", "512 B".
func Format(n uint64) string {
	if n < 1024 {
		return fmt.Sprintf("%d B", n)
	}
	v, unit := float64(n)/1024, 0
	for ; v >= 1023.95; unit++ {
		v /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", v, "KMGTPE"[unit])
}

// Headroom writes what is left of a limit, with a minus sign if used is above it.
func Headroom(used, limit uint64) string {
	if used > limit {
		return "-" + Format(used-limit)
	}
	return Format(limit - used)
}
