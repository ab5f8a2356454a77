package whole

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/windows"
)

// The clock is the test's own, so the file is let go only once the writer has failed and waits.
func TestAFileThatIsHeldForAMomentIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	must(0, put(path, "the old one"))
	hold := func() {
		name := windows.StringToUTF16Ptr(path)
		h := must(windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, 0, 0))
		time.AfterFunc(100*time.Millisecond, func() { must(0, windows.CloseHandle(h)) })
	}
	synctest.Test(t, func(t *testing.T) {
		hold()
		f := must(Create(path, 0o666))
		defer f.Close()
		must(f.Write([]byte("new")))
		hold()
		if err := f.Commit(); err != nil {
			t.Error(err)
		}
	})
	if got := listing(filepath.Dir(path)); got != "report=new " {
		t.Errorf("the folder has %s", got)
	}
}
