package view

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"io"

	"github.com/resmgr/resmgr/internal/base/text"
	"github.com/resmgr/resmgr/report"
)

// WritePprof writes the resources by the stack that made them, for `go tool
// pprof`. Its sample types are "vram", the default, and "ram", which sum the
// Bytes of the resources that are there, and "resources", which counts all.
// Samples are tagged with name, category, kind and format.
func WritePprof(w io.Writer, s *report.Snapshot) error {
	if s == nil {
		return errNoSnapshot
	}
	zipped := gzip.NewWriter(w)
	p := pprofWriter{out: bufio.NewWriter(zipped), strings: map[string]uint64{}, locations: map[report.Frame]uint64{}, functions: map[[2]uint64]uint64{}}
	p.intern("")
	for _, t := range [][2]string{{"resources", "count"}, {"ram", "bytes"}, {"vram", "bytes"}} {
		p.put(sampleTypeField, numbered(p.intern(t[0]), p.intern(t[1])))
	}
	_, _ = p.out.Write(message(nil).number(defaultTypeField, p.intern("vram")))
	// The mapping says that functions, files, lines and inlined calls are all there, so that pprof looks for no executable.
	p.put(mappingField, numbered(mappingID, 0, 0, 0, 0, 0, 1, 1, 1, 1))
	for i := range s.Resources {
		p.sample(&s.Resources[i], stackOf(s, &s.Resources[i]))
	}
	return cmp.Or(p.out.Flush(), zipped.Close())
}

// The fields of pprof's profile.proto: of a Profile, a Sample and a Location.
const (
	sampleTypeField, sampleField, mappingField, locationField, functionField, stringField, defaultTypeField = 1, 2, 3, 4, 5, 6, 14

	callField, valueField, labelField = 1, 2, 3

	lineField = 4
)

const mappingID = 1

// pprofWriter writes each part of a profile as it is first needed, so that no sample stays in memory.
type pprofWriter struct {
	out       *bufio.Writer // keeps an error for Flush
	strings   map[string]uint64
	locations map[report.Frame]uint64
	functions map[[2]uint64]uint64 // by the indices of their name and file
}

func (p *pprofWriter) put(field uint64, m message) {
	_, _ = p.out.Write(message(p.out.AvailableBuffer()).nested(field, m))
}

func (p *pprofWriter) intern(s string) uint64 {
	index, known := p.strings[s]
	if !known {
		index = uint64(len(p.strings))
		p.strings[s] = index
		p.put(stringField, message(text.EscapeWhole(s)))
	}
	return index
}

func (p *pprofWriter) sample(r *report.Resource, stack []report.Frame) {
	if len(stack) == 0 {
		stack = []report.Frame{{Func: cmp.Or(r.Name, "unnamed")}, {Func: cmp.Or(r.Category, "no category")}}
	}
	m := make(message, 0, 128)
	for _, f := range stack {
		m = m.number(callField, p.location(f))
	}
	var ram, vram uint64
	switch r.Where {
	case report.RAM:
		ram = r.Bytes
	case report.VRAM:
		vram = r.Bytes
	}
	m = m.number(valueField, 1).number(valueField, ram).number(valueField, vram)
	for _, tag := range [...][2]string{{"category", r.Category}, {"format", r.Format}, {"kind", string(r.Kind)}, {"name", r.Name}} {
		if tag[1] != "" {
			m = m.nested(labelField, numbered(p.intern(tag[0]), p.intern(tag[1])))
		}
	}
	p.put(sampleField, m)
}

func (p *pprofWriter) location(f report.Frame) uint64 {
	if id := p.locations[f]; id != 0 {
		return id
	}
	key := [2]uint64{p.intern(f.Func), p.intern(f.File)}
	if p.functions[key] == 0 {
		p.functions[key] = uint64(len(p.functions) + 1)
		p.put(functionField, numbered(p.functions[key], key[0], 0, key[1]))
	}
	id := uint64(len(p.locations) + 1)
	p.locations[f] = id
	p.put(locationField, numbered(id, mappingID).nested(lineField, numbered(p.functions[key], uint64(f.Line))))
	return id
}

// message is fields in the wire format of protocol buffers.
type message []byte

func (m message) number(field, value uint64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, field<<3), value)
}

func (m message) nested(field uint64, inner message) message {
	return append(binary.AppendUvarint(binary.AppendUvarint(m, field<<3|2), uint64(len(inner))), inner...)
}

// numbered returns a message whose fields from 1 on are these.
func numbered(values ...uint64) message {
	m := make(message, 0, 16)
	for i, v := range values {
		m = m.number(uint64(i+1), v)
	}
	return m
}
