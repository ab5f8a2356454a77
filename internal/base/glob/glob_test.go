package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		glob, path string
		want       bool
	}{
		{"*.png", "a.png", true},
		{"*.png", "/art/deep/A.PNG", true},
		{"*.png", "a.png.dds", false},
		{"ui/**", "assets/ui/menu/a.png", true},
		{"ui/**", "assets/gui/a.png", false},
		{"ui/*.png", "ui/menu/a.png", false},
		{"ui/**/*.png", "../ui/a.png", true},
		{"./wip/", `art\wip\a.png`, true},
		{`art\wip`, "art/wip/old/a.png", true},
		{"*_n.{png,tga}", "rock_n.tga", true},
	} {
		if got := Match([]string{c.glob}, c.path); got != c.want {
			t.Errorf("%q matches %q: %v", c.glob, c.path, got)
		}
	}
}
