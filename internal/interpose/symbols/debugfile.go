package symbols

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"hash/crc32"
	"path/filepath"
)

// debugFile returns the file that has the DWARF for the one at path: itself,
// if there is no other. It looks where GDB does, and refuses another build's.
func (f *Files) debugFile(path string, file *elfFile) *elfFile {
	if file.hasDWARF() {
		return file
	}
	root := cmp.Or(f.debugDir, "/usr/lib/debug")
	return cmp.Or(
		guarded(func() *elfFile { return f.byBuildID(root, file) }),
		guarded(func() *elfFile { return f.byDebugLink(root, path, file) }),
		file,
	)
}

func (f *Files) byBuildID(root string, file *elfFile) *elfFile {
	id := file.buildID()
	if len(id) < 4 {
		return nil
	}
	if found := f.openELF(filepath.Join(root, ".build-id", id[:2], id[2:]+".debug")); found != nil && found.buildID() == id {
		return found
	}
	return nil
}

func (f *Files) byDebugLink(root, path string, file *elfFile) *elfFile {
	// The section is a name, padding and the checksum of the debug file.
	link := file.section(".gnu_debuglink")
	name, rest, _ := bytes.Cut(link, []byte{0})
	if len(rest) < 4 {
		return nil
	}
	sum, id := file.ByteOrder.Uint32(link[len(link)-4:]), file.buildID()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	for _, dir := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(root, dir)} {
		candidate := filepath.Join(dir, string(name))
		if candidate == path {
			continue
		}
		// Equal IDs spare reading the whole file.
		if found := f.openELF(candidate); found != nil && (id != "" && found.buildID() == id || crc32.ChecksumIEEE(found.data) == sum) {
			return found
		}
	}
	return nil
}

func (f *elfFile) hasDWARF() bool {
	return f.Section(".debug_info") != nil || f.Section(".zdebug_info") != nil
}

// buildID returns the file's ID in hexadecimal, or "".
func (f *elfFile) buildID() string {
	const header = 16 // two sizes, a type and "GNU\0"
	note := f.section(".note.gnu.build-id")
	if len(note) < header {
		return ""
	}
	id := note[header:]
	return hex.EncodeToString(id[:min(uint64(len(id)), uint64(f.ByteOrder.Uint32(note[4:])))])
}
