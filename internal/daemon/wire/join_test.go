package wire

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func TestUpgradeLeavesWhatFollowsUnread(t *testing.T) {
	in := bufio.NewReader(strings.NewReader("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n\r\nfirst\nmessage"))
	if err := readUpgrade(in); err != nil {
		t.Fatal(err)
	}
	if rest, _ := io.ReadAll(in); string(rest) != "first\nmessage" {
		t.Errorf("%q is left", rest)
	}
}

func TestAnyOtherAnswerIsAnError(t *testing.T) {
	const refused = "HTTP/1.1 426 Upgrade Required\r\n"
	for _, c := range []struct{ answer, ending string }{
		{refused + "content-length: 8\r\n\r\ntoo old\nand more", "refuses this program: 426 Upgrade Required: too old"},
		{refused + "Content-Length: 9999\r\n\r\n" + strings.Repeat("x", 9999), ": " + strings.Repeat("x", maxReason)},
		{refused + "Content-Length: -1\r\n\r\nbody", "426 Upgrade Required"},
		{refused + "\r\nbody", "426 Upgrade Required"},
		{"HTTP/1.1 1010 Other\r\n\r\n", "1010 Other"},
		{"220 ready\r\n", `not HTTP: "220 ready\r\n"`},
		{"HTTP/1.1 101 Switching Protocols\r\nConnec", "EOF"},
		{"", "EOF"},
		{strings.Repeat("x", 9999), "buffer full"},
	} {
		if err := readUpgrade(bufio.NewReader(strings.NewReader(c.answer))); err == nil || !strings.HasSuffix(err.Error(), c.ending) {
			t.Errorf("%.70q: %v", c.answer, err)
		}
	}
}
