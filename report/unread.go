package report

import (
	"github.com/resmgr/resmgr/internal/base/text"
)

// Unread is an asset that `resmgr check` could neither read nor size, and so left out of the sum.
type Unread struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // such as "FBX"
}

// unreadText is never cut, since any of the files may be the largest.
func (s *Snapshot) unreadText() string {
	rows := [][]string{{"kind", "path"}}
	for _, u := range s.Unread {
		rows = append(rows, []string{text.Escape(u.Kind), text.Escape(u.Path)})
	}
	return section("Not read, and left out of every sum", "ll", rows)
}
