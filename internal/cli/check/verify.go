package check

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/formats/shipping"
	"github.com/resmgr/resmgr/loader"
	"github.com/resmgr/resmgr/report"
)

// Verified counts what was read back from the device and compared with its file.
type Verified struct {
	Textures, Levels, Buffers int
	Bytes                     uint64
	Mismatches                []string // one for each level or buffer that differs
	Impossible                []error  // one for each file that this device cannot load
}

// verifyAll verifies once for each way in which the profiles have files imported. The transfers are those of the first.
func (c *checker) verifyAll(files []*asset) (first report.Transfers, err error) {
	for i, r := range c.rules {
		imports := slices.DeleteFunc(slices.Clone(r.profile.Rules), func(rule budget.Rule) bool {
			var set shipping.Settings
			set.Add(rule)
			return set == shipping.Settings{Category: rule.Category, Ignore: rule.Ignore}
		})
		transfers, err := c.verify(files, imports)
		if err != nil {
			return first, err
		}
		if i == 0 {
			first = transfers
		}
	}
	told := map[string]bool{}
	c.Verified.Impossible = slices.DeleteFunc(c.Verified.Impossible, func(err error) bool {
		again := told[err.Error()]
		told[err.Error()] = true
		return again
	})
	return first, nil
}

// load falls back to the file as it is, since a rule may name a format that only the target has.
func (c *checker) load(m *resmgr.Manager, f *asset, rules []budget.Rule) (*loader.Asset, error) {
	opts := loader.Options{Root: f.scope, OnCreate: m.Flush, Rules: rules}
	a, refusal := loader.Load(m, f.path, opts)
	if len(rules) == 0 || !errors.Is(refusal, errors.ErrUnsupported) {
		return a, refusal
	}
	opts.Rules = nil
	a, err := loader.Load(m, f.path, opts)
	if err == nil {
		c.Warnings = append(c.Warnings, fmt.Sprintf("verified as it is, not as the rules have it: %v", refusal))
	}
	return a, err
}

// verify loads for real the files that have not been tried yet, and reads them
// back once all are in place: only then would one upload have damaged another.
func (c *checker) verify(files []*asset, rules []budget.Rule) (transfers report.Transfers, err error) {
	m, err := manage(c.dev, budget.Profile{})
	if err != nil {
		return transfers, err
	}
	way := fmt.Sprintf("%#v", append([]budget.Rule{}, rules...))
	loaded := make([]*loader.Asset, len(files))
	defer func() {
		for _, a := range loaded {
			err = errors.Join(err, a.Release())
		}
		err = errors.Join(err, m.Close())
	}()
	for i, f := range files {
		c.opt.Progress("Loading", i, len(files))
		if slices.Contains(f.tried, way) || f.err != nil {
			continue
		}
		f.tried = append(f.tried, way)
		if f.foreign != nil {
			c.Verified.Impossible = append(c.Verified.Impossible, fmt.Errorf("%s: resmgr reads only the header of %s files", f.path, f.foreign.name))
			continue
		}
		loaded[i], err = c.load(m, f, rules)
		if errors.Is(err, errors.ErrUnsupported) {
			c.Verified.Impossible = append(c.Verified.Impossible, err)
		} else {
			f.err = err
		}
		if err := m.Flush(); err != nil {
			return transfers, fmt.Errorf("uploading %s: %w", f.path, err)
		}
	}
	for i, a := range loaded {
		if c.opt.Progress("Verifying", i, len(files)); a == nil {
			continue
		}
		before := len(c.Verified.Mismatches)
		if err := c.Verified.asset(m, a); err != nil {
			return transfers, err
		}
		if f := files[i]; len(c.Verified.Mismatches) == before {
			for _, t := range a.Textures {
				f.verified = append(f.verified, t.Name)
			}
			for _, b := range a.Buffers {
				f.verified = append(f.verified, b.Name)
			}
		}
	}
	return m.Snapshot().Transfers, nil
}

func (v *Verified) asset(m *resmgr.Manager, a *loader.Asset) error {
	for _, t := range a.Textures {
		if err := v.texture(m, t); err != nil {
			return fmt.Errorf("verifying texture %q: %w", t.Name, err)
		}
	}
	for _, b := range a.Buffers {
		if err := v.buffer(m, b); err != nil {
			return fmt.Errorf("verifying buffer %q: %w", b.Name, err)
		}
	}
	return nil
}

func (v *Verified) texture(m *resmgr.Manager, t loader.Texture) error {
	d, err := m.DescribeTexture(t.Handle)
	if err != nil {
		return err
	}
	layers := d.Layers * faces(d)
	// Level i lies between starts[i] and starts[i+1].
	starts := make([]uint64, d.Levels+1)
	for i := 1; i <= d.Levels; i++ {
		if starts[i], err = d.Format.TextureSize(d.Width, d.Height, d.Depth, layers, i); err != nil {
			return err
		}
	}
	want, err := readSource(t.Source, starts[d.Levels])
	if err != nil {
		return err
	}
	for level := range d.Levels {
		got, err := m.ReadTexture(t.Handle, level)
		if err != nil {
			return err
		}
		v.compare(fmt.Sprintf("texture %q, level %d", t.Name, level), got, want[starts[level]:starts[level+1]])
		v.Levels++
	}
	v.Textures++
	return nil
}

func (v *Verified) buffer(m *resmgr.Manager, b loader.Buffer) error {
	want, err := readSource(b.Source, b.Size)
	if err != nil {
		return err
	}
	got, err := m.ReadBuffer(b.Handle)
	if err != nil {
		return err
	}
	v.compare(fmt.Sprintf("buffer %q", b.Name), got, want)
	v.Buffers++
	return nil
}

// readSource reads a source in one call, since each call decodes its file again.
func readSource(src io.ReaderAt, size uint64) ([]byte, error) {
	data := make([]byte, size)
	if n, err := src.ReadAt(data, 0); n < len(data) {
		return nil, err
	}
	return data, nil
}

func (v *Verified) compare(what string, got, want []byte) {
	v.Bytes += uint64(len(want))
	if bytes.Equal(got, want) {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	v.Mismatches = append(v.Mismatches, fmt.Sprintf("%s: the device's %d bytes differ from the file's %d, first at byte %d", what, len(got), len(want), at))
}
