package gltf

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// notRelative matches a scheme, a drive letter, a host or a rooted path.
var notRelative = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*:|/)`)

// resolve returns the span of all that the uri of a buffer or image names.
func (s *Store) resolve(field, uri string) (Span, error) {
	if len(uri) >= 5 && strings.EqualFold(uri[:5], "data:") {
		data, err := decodeDataURI(uri)
		if err != nil {
			return Span{}, fmt.Errorf("%s.uri: %w", field, err)
		}
		s.inline[field] = data
		return Span{Field: field, Inline: true, Length: int64(len(data))}, nil
	}
	// Exporters on Windows write backslashes.
	name := strings.ReplaceAll(unescape(uri), `\`, "/")
	if notRelative.MatchString(name) {
		return Span{}, fmt.Errorf("%s.uri %.200q: only relative paths and data URIs are read, never a network address or an absolute path", field, uri)
	}
	return s.Whole(field, path.Clean(name))
}

// unescape takes text with a stray percent sign as never having been escaped.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func decodeDataURI(uri string) ([]byte, error) {
	kind, payload, ok := strings.Cut(uri, ",")
	if !ok {
		return nil, errors.New("the data URI has no comma before its content")
	}
	payload = unescape(payload)
	if !strings.HasSuffix(strings.ToLower(kind), ";base64") {
		return []byte(payload), nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "=\r\n"))
	if err != nil {
		return nil, fmt.Errorf("the data URI is corrupt: %w", err)
	}
	return data, nil
}
