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

	"github.com/resmgr/resmgr/internal/text"
)

//go:embed profiles/*.toml
var builtIn embed.FS

// maxFileSize keeps an asset that was named by mistake from being read whole.
const maxFileSize = 1 << 20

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
// itself, and a layout that is a .json file is sought relative to the profile.
func LoadProfile(nameOrPath string) (Profile, error) {
	name := strings.ToLower(strings.TrimSpace(nameOrPath))
	if slices.Contains(Profiles(), name) {
		data, err := builtIn.ReadFile("profiles/" + name + ".toml")
		if err != nil {
			return Profile{}, err
		}
		return parse(name, data)
	}

	data, err := readFile(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `/\.`) {
		return Profile{}, fmt.Errorf("profile %q is neither built in nor a file; %s", nameOrPath, text.Suggest(name, Profiles()))
	}
	if err != nil {
		return Profile{}, fmt.Errorf("profile: %w", err)
	}
	p, err := parse(nameOrPath, data)
	if err != nil {
		return Profile{}, err
	}
	if p.Name == "" {
		p.Name = strings.TrimSuffix(filepath.Base(nameOrPath), filepath.Ext(nameOrPath))
	}
	if strings.EqualFold(filepath.Ext(p.Layout), ".json") && !filepath.IsAbs(p.Layout) {
		p.Layout = filepath.Join(filepath.Dir(nameOrPath), p.Layout)
	}
	return p, nil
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
