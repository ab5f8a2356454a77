package symbols

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
)

const maxSuppressionBytes = 1 << 20

// Patterns match names and calls. A pattern matches anywhere in a text unless ^ or $ ties
// it to an end, and * in it stands for anything.
type Patterns struct {
	patterns []*regexp.Regexp
}

// Suppressions are the patterns that excuse known leaks.
type Suppressions = Patterns

// ParsePatterns compiles patterns that were given one by one.
func ParsePatterns(patterns []string) (*Patterns, error) {
	s := &Patterns{}
	for _, given := range patterns {
		pattern, err := compile(strings.TrimSpace(given))
		if err != nil {
			return nil, err
		}
		s.patterns = append(s.patterns, pattern)
	}
	return s, nil
}

var (
	// After a pattern, a comment's mark stands alone: names such as "atlas #2" have one too.
	comment   = regexp.MustCompile(`^\s*#.*|\s#(\s.*|$)`)
	endsInPos = regexp.MustCompile(`(:\d+|\+0x[[:xdigit:]]+)$`)
)

// LoadSuppressions reads a file with one pattern a line. That may follow "leak:", as in
// LeakSanitizer's files. A comment is a line that begins with #, or follows " # ".
func LoadSuppressions(path string) (*Suppressions, error) {
	content, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("suppressions: %w", err)
	}
	s := &Suppressions{}
	for i, line := range strings.Split(content, "\n") {
		if line = strings.TrimSpace(comment.ReplaceAllString(line, "")); line == "" {
			continue
		}
		pattern, err := compile(line)
		if err != nil {
			return nil, fmt.Errorf("suppressions: %s:%d: %w", path, i+1, err)
		}
		s.patterns = append(s.patterns, pattern)
	}
	return s, nil
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSuppressionBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxSuppressionBytes {
		return "", fmt.Errorf("%s is larger than 1 MiB, so it is not a list of patterns", path)
	}
	content, err := text.Decode(data)
	if err != nil || strings.ContainsFunc(content, func(r rune) bool { return r < '\t' || r > '\r' && r < ' ' }) {
		return "", fmt.Errorf("%s is not text; write one pattern a line, in UTF-8", path)
	}
	return content, nil
}

func compile(line string) (*regexp.Regexp, error) {
	if rest, ok := strings.CutPrefix(line, "leak:"); ok && !strings.HasPrefix(rest, ":") {
		line = strings.TrimSpace(rest)
	}
	line, atStart := strings.CutPrefix(line, "^")
	line, atEnd := strings.CutSuffix(line, "$")
	if line == "" {
		return nil, errors.New("the pattern is empty; name a function, a file, a module or an object")
	}
	expr := strings.ReplaceAll(regexp.QuoteMeta(line), `\*`, `(?s:.*)`)
	if atStart {
		expr = "^" + expr
	}
	if atEnd {
		expr += "$"
	} else if endsInPos.MatchString(line) {
		expr += `(?:[^[:xdigit:]]|$)` // line 12 is not line 120
	}
	return regexp.Compile(expr)
}

// Match reports whether a pattern matches one of an object's names, or the
// function, file, "file:line" or module of a call that made it. A nil s matches nothing.
func (s *Patterns) Match(names []string, calls []Call) bool {
	if s == nil {
		return false
	}
	return slices.ContainsFunc(names, s.matches) || slices.ContainsFunc(calls, func(c Call) bool {
		return s.matches(c.Func) || s.matches(c.Module) || s.matches(c.File) || c.Line > 0 && s.matches(c.File+":"+strconv.Itoa(c.Line)) ||
			s.Match(nil, c.through)
	})
}

func (s *Patterns) matches(name string) bool {
	return name != "" && slices.ContainsFunc(s.patterns, func(p *regexp.Regexp) bool { return p.MatchString(name) })
}
