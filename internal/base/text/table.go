package text

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Table lays out rows in columns. align has one letter for each column, 'l' or
// 'r'. Widths are counted in runes, so free text, whose glyphs may be wide,
// belongs in the last column.
func Table(indent, align string, rows [][]string) string {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			pad := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			if align[i] == 'r' {
				cells[i] = pad + cell
			} else {
				cells[i] = cell + pad
			}
		}
		b.WriteString(strings.TrimRight(indent+strings.Join(cells, "  "), " ") + "\n")
	}
	return b.String()
}

// More is the line under a table that counts the rows left out, if there are any.
func More(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf("  and %d more\n", n)
}
