package text

import (
	"encoding/json"
	"io"
)

// WriteJSON writes a value as indented JSON, with names left as they are.
func WriteJSON[T any](w io.Writer, v *T) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}
