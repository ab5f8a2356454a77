package feedback

import "testing"

func TestLevel(t *testing.T) {
	for _, c := range []struct {
		wanted, side uint32
		level        int
	}{{1024, 1024, 0}, {4096, 1024, 0}, {520, 1024, 0}, {512, 1024, 1}, {1, 1024, 10}, {500, 1000, 1}, {510, 1000, 0}, {1, 1, 0}} {
		if got := Level(Side(c.wanted), Side(c.side)); got != c.level {
			t.Errorf("%d texels of %d give level %d, want %d", c.wanted, c.side, got, c.level)
		}
	}
}

// Each letter is one observation: a level, or a dash for none.
func TestSight(t *testing.T) {
	for _, c := range []struct{ name, asked, held string }{
		{"finer at once", "3321", "3321"},
		{"coarser soon", "1133333", "1111133"},
		{"unseen soon", "11-----", "11111--"},
		{"a wobble", "12121212", "11111111"},
		{"a gap is learnt", "1------1------1-----------", "111----11111111111111111--"},
	} {
		for _, start := range []Clock{Start, 1<<31 - 3} {
			var s Sight
			held := []byte(c.asked)
			for i, level := range held {
				if level != '-' {
					s.Ask(int(level-'0'), start+Clock(i))
				}
				s.Age(start + Clock(i))
				if held[i] = '-'; s.Seen() {
					held[i] = '0' + byte(s.Level())
				}
			}
			if string(held) != c.held {
				t.Errorf("%s: it holds %s, want %s", c.name, held, c.held)
			}
		}
	}
}
