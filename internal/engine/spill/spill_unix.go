//go:build unix

package spill

import (
	"errors"
	"os"
)

func createNameless(dir string) (File, error) {
	f, err := os.CreateTemp(dir, "resmgr-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
