package symbols

import (
	"debug/dwarf"
	"testing"
)

// The other tests' programs are compiled on Linux, so none of them has paths such as these.
func TestASourceCompiledOnWindowsHasItsWholePath(t *testing.T) {
	for _, c := range []struct{ dir, name, want string }{
		{`C:\Game\build`, `..\src\main.c`, "C:/Game/src/main.c"},
		{`C:\Game`, `D:\SDK\gl.h`, "D:/SDK/gl.h"},
		{`\\server\share\game`, "main.c", "//server/share/game/main.c"},
		{"/home/game", "src/main.c", "/home/game/src/main.c"},
	} {
		u := unit{root: &dwarf.Entry{Field: []dwarf.Field{{Attr: dwarf.AttrCompDir, Val: c.dir}}}}
		if got := u.path(&dwarf.LineFile{Name: c.name}); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.name, c.dir, got, c.want)
		}
	}
}
