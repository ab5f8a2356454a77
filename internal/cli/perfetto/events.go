package perfetto

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
)

// process is above any ID that Linux gives, so that the tracks join none of a profile's when the two are opened together.
const process = 1<<22 + 1

// track is a row of events, which the format calls a thread.
type track int

const (
	frames track = iota
	uploads
	evictions
	findings
)

var trackNames = [...]string{"frames", "uploads", "evictions", "findings"}

type event[Args any] struct {
	Name     string  `json:"name"`
	Category string  `json:"cat,omitempty"`
	Phase    string  `json:"ph"`
	Micros   uint64  `json:"ts"`
	Duration *uint64 `json:"dur,omitempty"`
	Scope    string  `json:"s,omitempty"`
	Process  int     `json:"pid"`
	Thread   int     `json:"tid"`
	Args     Args    `json:"args"`
}

// details is what a viewer shows of a selected event.
type details struct {
	Frame   uint64   `json:"frame,omitempty"`
	Bytes   uint64   `json:"bytes,omitempty"`
	Limit   uint64   `json:"limit,omitempty"`
	Count   int      `json:"count,omitempty"`
	Detail  string   `json:"detail,omitempty"`
	Largest []mover  `json:"largest,omitempty"`
	Names   []string `json:"names,omitempty"`
	Stack   []string `json:"stack,omitempty"`
}

// eventWriter writes one event to a line. Its times are microseconds since the run's start.
type eventWriter struct {
	out       *bufio.Writer
	origin    uint64
	separator string
	err       error // the first
}

func newEventWriter(w io.Writer, title string, origin uint64) *eventWriter {
	e := &eventWriter{out: bufio.NewWriterSize(w, 64<<10), origin: origin, separator: "{\"traceEvents\": [\n"}
	type named struct {
		Name string `json:"name"`
	}
	put(e, frames, event[named]{Name: "process_name", Phase: "M", Args: named{title}})
	for on, name := range trackNames {
		put(e, track(on), event[named]{Name: "thread_name", Phase: "M", Args: named{name}})
	}
	return e
}

func put[Args any](e *eventWriter, on track, v event[Args]) {
	v.Process, v.Thread, v.Micros = process, process+int(on), e.origin+v.Micros
	line, _ := json.Marshal(&v)           // plain data cannot fail
	_, _ = e.out.WriteString(e.separator) // an error stays for the next write
	_, e.err = e.out.Write(line)
	e.separator = ",\n"
}

func (e *eventWriter) counter(name string, at, bytes uint64) {
	type series struct {
		Bytes uint64 `json:"bytes"`
	}
	put(e, frames, event[series]{Name: name, Category: "budgets", Phase: "C", Micros: at, Args: series{bytes}})
}

func (e *eventWriter) slice(on track, name string, from, to uint64, d details) {
	put(e, on, event[details]{Name: name, Category: trackNames[on], Phase: "X", Micros: from, Duration: new(to - from), Args: d})
}

func (e *eventWriter) instant(name string, at uint64, d details) {
	put(e, findings, event[details]{Name: name, Category: trackNames[findings], Phase: "i", Scope: "t", Micros: at, Args: d})
}

func (e *eventWriter) close() error {
	_, err := e.out.WriteString("\n]}\n")
	return cmp.Or(err, e.out.Flush())
}
