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
// What is too long for anyone to read is shortened.
func Escape(s string) string { return EscapeWhole(shorten(s, longestLine)) }

// The most bytes of a name, and of any other text, that are shown to people.
const longestName, longestLine = 512, 4096

// Short returns a name, less its middle if it is very long: the end is what tells names apart.
func Short(name string) string { return shorten(name, longestName) }

func shorten(s string, most int) string {
	if len(s) <= most {
		return s
	}
	from, to := most/4, len(s)-most/4
	for i := 1; i < utf8.UTFMax && !utf8.RuneStart(s[from]); i++ {
		from--
	}
	for i := 1; i < utf8.UTFMax && !utf8.RuneStart(s[to]); i++ {
		to++
	}
	return fmt.Sprintf("%s[%d bytes left out]%s", s[:from], to-from, s[to:])
}

// EscapeWhole is Escape for what a program will read, and leaves nothing out.
func EscapeWhole(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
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
	return Escape(Short(s))
}

// Site is a place in a program. With no line, file is a module and an offset. It does not escape.
func Site(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Call is Site with the function's name, if that is known.
func Call(file string, line int, function string) string {
	if function == "" {
		return Site(file, line)
	}
	return Site(file, line) + " (" + function + ")"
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
