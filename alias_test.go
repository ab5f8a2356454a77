package resmgr_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/resmgr/resmgr"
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
