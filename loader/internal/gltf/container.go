package gltf

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/resmgr/resmgr/loader/internal/sniff"
)

var le = binary.LittleEndian

const (
	glbHeader   = 12
	chunkHeader = 8
)

// readDocument decodes the main file's JSON. The span is a GLB's binary chunk, or nil.
func readDocument(s *Store) (*document, *Span, error) {
	whole, err := s.Whole("", "")
	if err != nil {
		return nil, nil, err
	}
	head, err := s.Head(whole)
	if err != nil {
		return nil, nil, err
	}
	text := whole
	var bin *Span
	switch sniff.Of(head) {
	case sniff.JSON:
	case sniff.GLB:
		if text, bin, err = splitGLB(s, whole, head); err != nil {
			return nil, nil, err
		}
	default:
		return nil, nil, sniff.Refuse(head, "a glTF scene")
	}
	data, err := s.Read(text)
	if err != nil {
		return nil, nil, err
	}
	// Chunks are padded with spaces, but some exporters use zeros.
	data = bytes.TrimRight(bytes.TrimPrefix(data, []byte(sniff.BOM)), "\x00")
	counts, err := checkCounts(data)
	if err != nil {
		return nil, nil, err
	}
	doc := counts.newDocument()
	// A glTF 1.0 file has other types throughout, and its version is the better message.
	err = decodeJSON("", data, doc)
	switch a := doc.Asset; {
	case a.Version != "" && !strings.HasPrefix(a.Version+".", "2."):
		return nil, nil, fmt.Errorf("asset.version is %q, and only glTF 2 is read: %w", a.Version, errors.ErrUnsupported)
	case err != nil:
		return nil, nil, err
	case a.Version == "":
		return nil, nil, errors.New("asset.version is missing: it is JSON, but not a glTF scene")
	case a.MinVersion != "" && a.MinVersion != "2.0":
		return nil, nil, fmt.Errorf("asset.minVersion is %q, and only glTF 2.0 is read: %w", a.MinVersion, errors.ErrUnsupported)
	}
	return doc, bin, nil
}

func splitGLB(s *Store, whole Span, head []byte) (text Span, bin *Span, err error) {
	if len(head) < glbHeader+chunkHeader {
		return text, nil, fmt.Errorf("the GLB header is cut off after %d bytes", len(head))
	}
	if version := le.Uint32(head[4:]); version != 2 {
		return text, nil, fmt.Errorf("the GLB header has version %d, and only 2 is read: %w", version, errors.ErrUnsupported)
	}
	end := int64(le.Uint32(head[8:]))
	if end > whole.Length {
		return text, nil, fmt.Errorf("the GLB header declares %d bytes, but the file is cut off after %d", end, whole.Length)
	}
	chunk := func(at int64) (Span, string, error) {
		var h [chunkHeader]byte
		if err := s.readInto(h[:], whole.slice(at, chunkHeader)); err != nil {
			return Span{}, "", err
		}
		length := int64(le.Uint32(h[:]))
		if at+chunkHeader+length > end {
			return Span{}, "", fmt.Errorf("the GLB chunk at byte %d declares %d bytes, past the end at %d", at, length, end)
		}
		return whole.slice(at+chunkHeader, length), string(h[4:]), nil
	}
	text, kind, err := chunk(glbHeader)
	if err != nil {
		return text, nil, err
	}
	if kind != "JSON" {
		return text, nil, fmt.Errorf("the first GLB chunk is %q, not JSON", kind)
	}
	if next := text.Offset + text.Length; next+chunkHeader <= end {
		second, kind, err := chunk(next)
		if err != nil {
			return text, nil, err
		}
		if kind == "BIN\x00" {
			bin = &second
		}
	}
	return text, bin, nil
}

// decodeJSON is json.Unmarshal with errors in the file's terms. Field is where data stands.
func decodeJSON[T any](field string, data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(e.Error(), "unexpected end") {
			return fmt.Errorf("the JSON is cut off after %d bytes", len(data))
		}
		line := 1 + bytes.Count(data[:min(e.Offset, int64(len(data)))], []byte("\n"))
		return fmt.Errorf("the JSON is malformed on line %d, at byte %d: %w", line, e.Offset, e)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		parts := strings.Split(strings.ReplaceAll(e.Field, "viewRef.", ""), ".")
		for i, p := range parts {
			if p == "URI" {
				parts[i] = "uri"
			} else if p != "" && !strings.Contains(p, "_") {
				parts[i] = strings.ToLower(p[:1]) + p[1:]
			}
		}
		field = strings.Trim(field+"."+strings.Join(parts, "."), ".")
		return fmt.Errorf("%s must be %s, not %s", field, jsonKind(e.Type), e.Value)
	}
	return err
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int64:
		return "a whole number of at most 48 bits"
	case reflect.Float32, reflect.Float64:
		return "a finite number"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "an array"
	}
	return "an object"
}
