package drm

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
)

// openFile identifies what descriptors share after dup or fork, or when one is
// sent to another process.
type openFile struct{ driver, device, client string }

func readPrograms(root fs.FS, except []int) (programs []Program, hidden int) {
	seen := map[openFile]bool{}
	// These go first, so that what they share with a child stays theirs.
	for _, pid := range except {
		_, _ = readProcess(root, pid, seen)
	}
	programs = []Program{}
	for _, pid := range processes(root) {
		if slices.Contains(except, pid) {
			continue
		}
		found, err := readProcess(root, pid, seen)
		if errors.Is(err, fs.ErrPermission) {
			hidden++
		}
		programs = append(programs, found...)
	}
	slices.SortStableFunc(programs, func(a, b Program) int { return cmp.Compare(b.largest(), a.largest()) })
	return programs, hidden
}

func processes(root fs.FS) (pids []int) {
	entries, _ := fs.ReadDir(root, "proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

// readProcess skips a descriptor that closes while it is read.
func readProcess(root fs.FS, pid int, seen map[openFile]bool) (programs []Program, err error) {
	dir := "proc/" + strconv.Itoa(pid)
	fds, err := fs.ReadDir(root, dir+"/fd")
	for _, fd := range fds {
		// A link is far cheaper to read than the fdinfo of, say, a large epoll set.
		if target, _ := fs.ReadLink(root, dir+"/fd/"+fd.Name()); !strings.HasPrefix(target, "/dev/dri/") {
			continue
		}
		fdinfo, _ := fs.ReadFile(root, dir+"/fdinfo/"+fd.Name())
		d := parseDescriptor(string(fdinfo))
		// With no identifier, duplicates cannot be told apart: one counts for the process.
		file := openFile{d.driver, d.device, cmp.Or(d.client, dir)}
		if d.driver == "" || seen[file] {
			continue
		}
		seen[file] = true
		i := slices.IndexFunc(programs, func(p Program) bool { return p.Driver == d.driver && p.Device == d.device })
		if i < 0 {
			name, _ := fs.ReadFile(root, dir+"/comm")
			i = len(programs)
			programs = append(programs, Program{
				PID: pid, Name: strings.TrimSuffix(string(name), "\n"), Driver: d.driver, Device: d.device, Regions: []Region{},
			})
		}
		for _, r := range d.regions {
			region(&programs[i].Regions, r.Name).add(r)
		}
	}
	return programs, err
}

func (r *Region) add(more Region) {
	r.Total = sum(r.Total, more.Total)
	r.Resident = sum(r.Resident, more.Resident)
	r.Shared = sum(r.Shared, more.Shared)
	r.Purgeable = sum(r.Purgeable, more.Purgeable)
	r.Active = sum(r.Active, more.Active)
}

func sum(a, b *uint64) *uint64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + min(*b, math.MaxUint64-*a))
}

func (p Program) largest() (size uint64) {
	for _, r := range p.Regions {
		if known := cmp.Or(r.Resident, r.Total); known != nil {
			size = max(size, *known)
		}
	}
	return size
}
