package text

import "io"

// Top is a destination for a report's text that takes only the N largest resources and scenes.
type Top struct {
	io.Writer
	N int
}
