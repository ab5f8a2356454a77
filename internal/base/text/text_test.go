package text

import "testing"

func TestEscape(t *testing.T) {
	for in, want := range map[string]string{
		`C:\art\"❤" 石.png`:   `C:\art\"❤" 石.png`,
		"\x1b[2J\r\n\t\x7f":  `\x1b[2J\r\n\t\x7f`,
		"\u009b\u202e\u2028": `\u009b\u202e\u2028`,
		"a\xffb\uFFFD":       "a\\xffb\uFFFD",
	} {
		if got := Escape(in); got != want {
			t.Errorf("%q: got %s, want %s", in, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	if got, want := Names([]string{"", "b", "c", "d"}, 2), "(unnamed), b and 2 more"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTable(t *testing.T) {
	got := Table(" ", "rll", [][]string{{"1", "é", "x"}, {"100", "abc", ""}})
	if want := "   1  é    x\n 100  abc\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
