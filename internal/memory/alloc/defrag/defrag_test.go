package defrag

import "testing"

func TestVictim(t *testing.T) {
	block := func(used uint64) Block { return Block{Size: 1000, Used: used, Movable: used} }
	settled, released := block(100), Block{Size: 1000, Used: 100}
	settled.Settled = true
	for name, c := range map[string]struct {
		blocks []Block
		want   int
	}{
		"none":                   {nil, -1},
		"one sparse block":       {[]Block{block(10)}, -1},
		"less than a block free": {[]Block{block(600), block(500)}, -1},
		"the emptiest":           {[]Block{block(600), block(200), block(500)}, 1},
		"not a settled one":      {[]Block{settled, block(300), block(500)}, 1},
		"not one that is going":  {[]Block{released, block(500), block(300)}, 2},
		"not a full one":         {[]Block{settled, settled, block(990)}, -1},
	} {
		if got := Victim(c.blocks, 1000); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
