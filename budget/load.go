package budget

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/resmgr/resmgr/internal/base/text"
)

//go:embed profiles/*.toml
var builtIn embed.FS

// Profiles lists the names of the built-in profiles, in sorted order.
func Profiles() []string {
	entries, _ := builtIn.ReadDir("profiles") // the compiler has checked that it is there
	var names []string
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".toml"))
	}
	slices.Sort(names)
	return names
}

// LoadProfile returns the built-in profile of that name, in any letter case, or
// else reads the TOML file at that path. A file that sets no name is named after
// itself, and the files that it refers to are sought relative to it.
func LoadProfile(nameOrPath string) (Profile, error) { return origin{}.load(nameOrPath, nameOrPath) }

// origin is where a profile's text comes from.
type origin struct {
	name  string // for messages
	dir   string
	chain []link // the files that are being read, the outermost first
}

type link struct {
	path string
	info fs.FileInfo
}

// load reads the built-in profile called name, or else the file at path.
func (o origin) load(name, path string) (Profile, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	if slices.Contains(Profiles(), key) {
		data, err := builtIn.ReadFile("profiles/" + key + ".toml")
		if err != nil {
			return Profile{}, err
		}
		return origin{name: key}.parse(data)
	}

	info, err := os.Stat(path)
	if (key == "" || errors.Is(err, fs.ErrNotExist)) && !strings.ContainsAny(key, `/\.`) {
		return Profile{}, fmt.Errorf("profile %q is neither built in nor a file; %s", name, text.Suggest(key, Profiles()))
	}
	if err != nil {
		return Profile{}, fmt.Errorf("profile: %w", err)
	}
	if i := slices.IndexFunc(o.chain, func(l link) bool { return os.SameFile(l.info, info) }); i >= 0 {
		var cycle strings.Builder
		for _, l := range o.chain[i:] {
			cycle.WriteString(l.path + " extends ")
		}
		return Profile{}, fmt.Errorf("a cycle: %s%s", &cycle, path)
	}
	if len(o.chain) == maxChain {
		return Profile{}, fmt.Errorf("%s is above the limit of %d files that extend each other", path, maxChain)
	}
	data, err := readFile(path)
	if err != nil {
		return Profile{}, fmt.Errorf("profile: %w", err)
	}
	p, err := origin{path, filepath.Dir(path), append(slices.Clip(o.chain), link{path, info})}.parse(data)
	if err == nil && p.Name == "" {
		p.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	return p, err
}

// extend loads the profile that the key extends names, for a file to start from.
func (o origin) extend(n *node) (Profile, error) {
	var name string
	if err := textInto(&name)(n); err != nil {
		return Profile{}, err
	}
	p, err := o.load(name, o.resolve(name))
	if err != nil {
		return Profile{}, n.errorf("extends: %w", err)
	}
	// The source vouches only for the figures of the profile that gave it.
	if p.Source != "" {
		p.Source = fmt.Sprintf("Extends %s. %s", p.Name, p.Source)
	}
	p.Name = ""
	return p, nil
}

func (o origin) layout(name string) string {
	if similar, ok := strings.CutPrefix(name, "like:"); ok {
		return "like:" + o.layout(similar)
	}
	if strings.ContainsAny(name, `/\.`) {
		return o.resolve(name)
	}
	return strings.ToLower(name)
}

// resolve takes either kind of slash, since a team shares its profiles between systems.
func (o origin) resolve(path string) string {
	if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(o.dir, path)
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB, so it is not a profile", path)
	}
	return data, err
}
