//go:build !windows

package symbols

func (*object) readPE(string) bool { return false }
