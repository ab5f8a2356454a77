package gltf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// maxValues bounds the members of all of a document's arrays and objects together.
const maxValues = 1 << 26

// A listLimit bounds the entries of all arrays that have one name, at one depth.
type listLimit struct {
	name  string
	depth int // how many arrays and objects lie around it
	most  int
}

// listLimits are needed because an entry of three bytes can take hundreds once it is decoded.
var listLimits = [...]listLimit{
	{"extensionsRequired", 1, 1 << 10},
	{"materials", 1, 1 << 18}, {"textures", 1, 1 << 18}, {"images", 1, 1 << 18}, {"samplers", 1, 1 << 18},
	{"scenes", 1, 1 << 18}, {"skins", 1, 1 << 18}, {"buffers", 1, 1 << 18},
	{"nodes", 1, 1 << 20}, {"meshes", 1, 1 << 21}, {"primitives", 3, 1 << 21}, {"targets", 5, 1 << 21}, {"joints", 3, 1 << 21},
	{"accessors", 1, 1 << 22}, {"bufferViews", 1, 1 << 22},
}

// listCounts has the entries of each of listLimits.
type listCounts [len(listLimits)]int

// newDocument makes room for the longest lists, which would leave several times their size behind if they grew.
func (c *listCounts) newDocument() *document {
	of := func(name string) int { return c[limitOf([]byte(name), 1)] }
	d := new(document)
	d.Nodes, d.Meshes = slices.Grow(d.Nodes, of("nodes")), slices.Grow(d.Meshes, of("meshes"))
	d.Accessors, d.BufferViews = slices.Grow(d.Accessors, of("accessors")), slices.Grow(d.BufferViews, of("bufferViews"))
	return d
}

// checkCounts holds a document to its limits before anything is allocated for it.
// It counts brackets and commas, and leaves bad syntax for the decoder to report.
func checkCounts(text []byte) (counts listCounts, err error) {
	var (
		lists         [6]int // by depth: a place in listLimits, or -1
		depth, values int
		key           []byte
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			key = quoted(text[i:])
			i += len(key) - 1
			continue
		case '[', '{':
			if depth < len(lists) {
				lists[depth] = -1
				if c == '[' {
					lists[depth] = limitOf(key, depth)
				}
			}
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
			continue
		case ',':
		default:
			continue
		}
		key = nil
		if values++; values > maxValues {
			return counts, fmt.Errorf("the JSON is over the limit of %d values", maxValues)
		}
		if depth == 0 || depth > len(lists) || lists[depth-1] < 0 {
			continue
		}
		at := lists[depth-1]
		if counts[at]++; counts[at] > listLimits[at].most {
			return counts, fmt.Errorf("the scene is over the limit of %d %s", listLimits[at].most, listLimits[at].name)
		}
	}
	return counts, nil
}

// quoted returns the string that text starts with, in its quotes, or all of text if it has no end.
func quoted(text []byte) []byte {
	for end := 1; ; end++ {
		n := bytes.IndexByte(text[end:], '"')
		if n < 0 {
			return text
		}
		end += n
		if backslashes := end - len(bytes.TrimRight(text[:end], `\`)); backslashes%2 == 0 {
			return text[:end+1]
		}
	}
}

// limitOf returns a place in listLimits, or -1. It reads a key as encoding/json does, with escapes and in any case.
func limitOf(key []byte, depth int) int {
	name := string(bytes.Trim(key, `"`))
	if strings.Contains(name, `\`) {
		name = unescaped(key)
	}
	for i, l := range &listLimits {
		if l.depth == depth && strings.EqualFold(l.name, name) {
			return i
		}
	}
	return -1
}

func unescaped(key []byte) (name string) {
	if json.Unmarshal(key, &name) != nil {
		return ""
	}
	return name
}
