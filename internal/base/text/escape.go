// Package text prepares names, counts and tables for a terminal.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape makes s safe to print on one line. Names come from asset files, so
// what would move the cursor, reorder the line or break the encoding is spelled
// out as in Go source. Backslashes stay, for the sake of Windows paths.
func Escape(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && n == 1 || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:n]), `"`))
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

// Name is Escape for the name of a resource, which may be empty.
func Name(s string) string {
	if s == "" {
		return "(unnamed)"
	}
	return Escape(s)
}

// BudgetName tells a category from a budget of the same name. It does not escape.
func BudgetName(name string, category bool) string {
	if category {
		return "category " + name
	}
	return name
}

// Names lists the first few names, and counts the rest.
func Names(names []string, most int) string {
	if len(names) == 0 {
		return Name("")
	}
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = Name(names[i])
	}
	list := strings.Join(shown, ", ")
	if rest := len(names) - len(shown); rest > 0 {
		list += fmt.Sprintf(" and %d more", rest)
	}
	return list
}

// Count writes a number with a noun whose plural is regular: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
