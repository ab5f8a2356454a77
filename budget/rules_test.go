package budget_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/pixel"
)

func TestRulesFollowThoseExtended(t *testing.T) {
	base := filepath.Join(t.TempDir(), "base.toml")
	if err := os.WriteFile(base, []byte(`rules = [{match = "wip", ignore = true}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]budget.Rule{
		`rules = "none"`: nil,
		"[[rules]]\nmatch = ['*.png', '*.tga']\ncategory = 'UI'\nformat = 'BC7'\n[[rules]]\nmatch = 'sky'\nformat = 'astc 6x6'": {
			{Match: []string{"wip"}, Ignore: true},
			{Match: []string{"*.png", "*.tga"}, Category: "ui", Format: pixel.BC7},
			{Match: []string{"sky"}, Format: pixel.ASTC6x6},
		},
	} {
		p, err := budget.ParseProfile([]byte("extends = '" + base + "'\n" + text))
		if err != nil || !reflect.DeepEqual(p.Rules, want) {
			t.Errorf("%s\ngave %+v, %v", text, p.Rules, err)
		}
	}
}

func TestBadRules(t *testing.T) {
	for text, want := range map[string]string{
		"[rules]\nmatch = 'a'":                                   "write [[rules]]",
		"[[rules]]\nignore = true":                               "profile:1: a rule matches nothing",
		"[[rules]]\nmatch = 'a'":                                 "needs a category",
		"[[rules]]\nmatch = 'a'\nignore = true\nformat = 'bc7'":  "needs a category",
		"[[rules]]\nmatch = '[a'\nignore = true":                 "not a glob",
		"[[rules]]\nmatch = 'a'\nformat = 'bc77'":                `profile:3: rules.format: unknown format "bc77"; did you mean "bc7"`,
		"[[rules]]\nmatch = 'a'\nformat = 'd16'":                 "cannot ship as",
		"[[rules]]\nslots = 'normals'\nformat = 'bc5'":           `unknown slot "normals"; did you mean "normal"`,
		"[[rules]]\nslots = 'normal'\nignore = true":             "cannot have slots",
		"[[rules]]\nmatch = []\nslots = 'normal'\nlinear = true": "matches nothing",
		"[[rules]]\nmatch = 'a'\nchannels = 3":                   "must be 1 or 2",
		"[[rules]]\nmatch = 'a'\nchannels = 1\nformat = 'bc7'":   "leave one out",
		"[[rules]]\nmatch = 'a'\nmax_size = '2k'":                "profile:3: rules.max_size must be a whole number",
		"[[rules]]\nmatch = 'a'\nno_mips = false":                "rules.no_mips can only be true",
		"[[rules]]\nmatch = 'a'\ncategory = 'vram'":              "a budget's name",
	} {
		if _, err := budget.ParseProfile([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %s", text, err, want)
		}
	}
}
