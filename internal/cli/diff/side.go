package diff

import (
	"cmp"
	"unique"

	"github.com/resmgr/resmgr/report"
)

// Side is what a comparison needs of a snapshot. It takes a small part of the room, so that
// one large snapshot can be let go before the other is read.
type Side struct {
	*report.Snapshot // without its Resources
	rows             []row
}

type row struct {
	name     string
	category unique.Handle[string]
	bytes    uint64
	stack    int
}

// Reduce leaves s as it is.
func Reduce(s *report.Snapshot) Side {
	rest, rows := *s, make([]row, len(s.Resources))
	rest.Resources = nil
	leaked := map[string]string{} // so that a name which a leak has too is kept once
	for _, l := range s.Leaks {
		for _, name := range l.Names {
			leaked[name] = name
		}
	}
	for i := range rows {
		r := &s.Resources[i]
		rows[i] = row{cmp.Or(leaked[r.Name], r.Name), unique.Make(r.Category), r.Bytes, r.Stack}
	}
	return Side{&rest, rows}
}

func (s Side) madeAt(r row) (report.Frame, bool) {
	if r.stack < 0 || r.stack >= len(s.Stacks) {
		return report.Frame{}, false
	}
	return top(s.Stacks[r.stack]), len(s.Stacks[r.stack]) > 0
}
