package spill

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Windows cannot remove an open file, but deletes this one with its last handle.
func createNameless(dir string) (File, error) {
	f, err := os.OpenFile(filepath.Join(dir, "resmgr-spill-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
	if err != nil {
		return nil, err
	}
	return f, nil
}
