package spill

import "os"

// openSpill makes the file in dir or, if that is empty, in the user's cache: the
// folder for temporary files is often RAM itself, and is only the last resort.
func openSpill(dir string) (File, error) {
	if dir != "" {
		return createNameless(dir)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		if f, err := createNameless(cache); err == nil {
			return f, nil
		}
	}
	return createNameless(os.TempDir())
}
