package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/budget"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

func renderGraph() (textures []resmgr.AliasedTexture, buffers []resmgr.AliasedBuffer) {
	for pass := range 8 { // each pass reads the target of the one before
		desc := square(fmt.Sprint("target", pass), 512)
		desc.Usage = resmgr.RenderTarget | resmgr.Sampled
		textures = append(textures, resmgr.AliasedTexture{TextureDesc: desc, FirstPass: pass, LastPass: pass + 1})
	}
	histogram := resmgr.BufferDesc{Name: "histogram", Size: 1000, Usage: resmgr.Storage}
	return textures, []resmgr.AliasedBuffer{{BufferDesc: histogram, FirstPass: 8, LastPass: 9}}
}

func TestAliasedResourcesShareMemory(t *testing.T) {
	onEach(t, limited(3*MiB), func(t *testing.T, r *rig) {
		for range 4 { // as on a resize: each set needs the memory of the one before
			textures, buffers, err := r.NewAliased(renderGraph())
			if r.Snapshot().Device.API == "opengl" {
				wantError(t, err, errors.ErrUnsupported)
				return
			}
			r.ok(err)
			var sum uint64
			for _, res := range r.Snapshot().Resources {
				sum += res.Bytes
			}
			if sum != 2*MiB {
				t.Errorf("they take %d bytes, want two targets' worth", sum)
			}
			_, err = r.ReadTexture(textures[0], 0)
			wantError(t, err, resmgr.ErrInvalid, "never been used")
			r.frame(textures[0], textures[7], buffers[0])
			wantError(t, r.WriteBuffer(buffers[0], 0, []byte{1}), resmgr.ErrInvalid, "aliased")
			r.ok(r.Release(buffers[0]))
			for _, tex := range textures {
				r.frame(tex)
				r.ok(r.Release(tex))
			}
		}
		r.ok(r.Close())
	})
}

func TestFailedAliasingChangesNothing(t *testing.T) {
	r := simRig(t, limited(8*MiB))
	before := r.Snapshot()
	textures, buffers := renderGraph()
	textures[3].LastPass = 0
	_, _, err := r.NewAliased(textures, buffers)
	wantError(t, err, resmgr.ErrInvalid, `"target3"`, "LastPass")
	for i := range textures {
		textures[i].LastPass = 9
	}
	_, _, err = r.NewAliased(textures, []resmgr.AliasedBuffer{{BufferDesc: resmgr.BufferDesc{Size: MiB}, LastPass: 9}})
	wantError(t, err, resmgr.ErrOverBudget)
	creates := 0
	r.spy.Fail(func(call string, _ int) error {
		if call == "Create" {
			if creates++; creates == 5 {
				return errors.ErrUnsupported
			}
		}
		return nil
	})
	_, _, err = r.NewAliased(renderGraph())
	wantError(t, err, errors.ErrUnsupported)
	if after := r.Snapshot(); !reflect.DeepEqual(before, after) {
		t.Errorf("it changed\n%+v\nto\n%+v", before, after)
	}
}

func TestAliasingKeepsToTheProfile(t *testing.T) {
	categories := []budget.Category{{Name: "targets", Budget: budget.Budget{Limit: 3 * MiB}}}
	r := simRig(t, resmgr.Options{Profile: budget.Profile{MaxTextureSize: 512, Categories: categories}})
	_, _, err := r.NewAliased([]resmgr.AliasedTexture{{TextureDesc: square("wide", 513)}}, nil)
	wantError(t, err, errors.ErrUnsupported, `"wide"`, "513")

	textures, _ := renderGraph()
	for i := range textures {
		textures[i].Category = "targets"
	}
	_, _, err = r.NewAliased(textures, nil)
	r.ok(err)
	before := r.Snapshot()
	_, _, err = r.NewAliased(textures, nil)
	wantError(t, err, resmgr.ErrOverBudget, `"targets"`)
	if after := r.Snapshot(); !reflect.DeepEqual(before.Budgets, after.Budgets) {
		t.Errorf("it changed\n%+v\nto\n%+v", before.Budgets, after.Budgets)
	}
}

func TestAliasingEvicts(t *testing.T) {
	testenv.Heavy(t)
	for _, inFrame := range []bool{false, true} {
		onEach(t, limited(8*MiB), func(_ *testing.T, r *rig) {
			if r.Snapshot().Device.API == "opengl" {
				return
			}
			tiles := r.tiles(32, evictable("tile", 256))
			for at := 0; at < len(tiles); at += 8 {
				r.sharp(tiles[at : at+8]...)
			}
			if inFrame {
				r.ok(r.BeginFrame())
			}
			textures, _, err := r.NewAliased(renderGraph())
			r.ok(err)
			if inFrame {
				r.ok(r.EndFrame())
			}
			r.frame(textures[0])
			for _, tile := range tiles {
				r.holds(tile.Texture, tile.pixels)
			}
		})
	}
}

func TestAliasingEvictsWithinACategory(t *testing.T) {
	r := simRig(t, resmgr.Options{Profile: budget.Profile{Categories: []budget.Category{{Name: "all", Budget: budget.Budget{Limit: 3 * MiB}}}}})
	desc := evictable("tile", 256)
	desc.Category = "all"
	tiles := r.tiles(8, desc)
	r.ok(r.Flush())
	textures, _ := renderGraph()
	for i := range textures {
		textures[i].Category = "all"
	}
	_, _, err := r.NewAliased(textures, nil)
	r.ok(err)
	evicted := r.Snapshot().Transfers.Evicted
	_, _, err = r.NewAliased(textures, nil)
	wantError(t, err, resmgr.ErrOverBudget, `"all"`)
	if s := r.Snapshot(); !s.Fits || evicted == 0 || s.Transfers.Evicted != evicted {
		t.Errorf("%+v; %d bytes were evicted, and after the refusal %d", s.Budgets, evicted, s.Transfers.Evicted)
	}
	for _, tile := range tiles {
		r.holds(tile.Texture, tile.pixels)
	}
}
