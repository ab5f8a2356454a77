package text

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var typography = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\uFEFF", "")

// Decode undoes what editors and web pages do to a file, where that leaves one reading: UTF-16 with
// or without a byte order mark, other line ends, and spaces that do not break.
func Decode(data []byte) (string, error) {
	var unmarked transform.Transformer = transform.Nop
	switch {
	case len(data) < 2:
	case data[0] != 0 && data[1] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case data[0] == 0 && data[1] != 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unmarked), data)
	if err != nil {
		return "", fmt.Errorf("not text: %w", err)
	}
	return typography.Replace(string(data)), nil
}

// AsUTF8 drops a stream's byte order mark, and converts it if that says UTF-16, as PowerShell's > does.
func AsUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }
