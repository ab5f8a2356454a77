package wire

import (
	"os"
	"path/filepath"
	"strconv"
)

// RunFolderVariable names, in a process that `resmgr run` watches, the folder that the two share.
const RunFolderVariable = "RESMGR_RUN_FOLDER"

func leaseMark(folder string, pid int) string {
	return filepath.Join(folder, strconv.Itoa(pid)+".leased")
}

// MarkLeased tells a `resmgr run` around this process that a daemon counts its memory already.
func MarkLeased() {
	if folder := os.Getenv(RunFolderVariable); folder != "" {
		_ = os.WriteFile(leaseMark(folder, os.Getpid()), nil, 0o600) // the run may be over
	}
}

// Leased reports whether a process of the run that has this folder has called MarkLeased.
func Leased(folder string, pid int) bool {
	_, err := os.Stat(leaseMark(folder, pid))
	return err == nil
}
