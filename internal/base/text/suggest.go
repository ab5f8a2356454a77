package text

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest says what to write in place of an unknown word: the known one that
// is close to it, or else all of them.
func Suggest(word string, known []string) string {
	if best, ok := Nearest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "choose from " + strings.Join(known, ", ")
}

// Nearest returns the known word that word may be a misspelling of, in any letter case.
func Nearest(word string, known []string) (best string, ok bool) {
	word = strings.ToLower(word)
	least := max(2, len(word)/3) + 1
	for _, k := range known {
		if d := levenshtein.ComputeDistance(word, strings.ToLower(k)); d < least {
			best, least = k, d
		}
	}
	return best, best != ""
}
