package sim

import (
	"bytes"
	"maps"
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

func openLayout(t *testing.T, name string) *Driver {
	t.Helper()
	d, err := Open(Options{Layout: name})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// The stored files never change. If this fails, users' files have stopped opening, or mean something else.
func TestStoredLayouts(t *testing.T) {
	for _, c := range []struct {
		path   string
		basis  Basis
		margin float64
		size   uint64 // of the BC7 texture
		hasRGB bool
	}{
		{"v1/layout.json", Basis{Family: "generic"}, UnverifiedMargin, 94208, true},
		{"v2/layout.json", Basis{"amd-vangogh", "Mock (RADV VANGOGH), Vulkan 1.3.230, radv Mesa 22.3.6", 0}, 0.02, 131072, false},
	} {
		d := openLayout(t, "../../../testdata/"+c.path)
		s := driver.Spec{Format: pixel.BC7, Shape: driver.Flat, Width: 256, Height: 256, Depth: 1, Layers: 1, Levels: 9, Samples: 1, Usage: driver.Sampled}
		s.Size = s.LevelOffset(9)
		needs, err := d.Needs(s)
		_, hasRGB := ProbeFormats(d)[pixel.RGB8]
		if err != nil || needs.Size != c.size || d.Basis() != c.basis || d.Basis().Margin() != c.margin || hasRGB != c.hasRGB {
			t.Errorf("%s: %+v, %v; %+v; RGB8: %t", c.path, needs, err, d.Basis(), hasRGB)
		}
	}
}

func TestEveryLayoutHasWhatVulkanRequires(t *testing.T) {
	required := formatTable([]formatRow{
		{colour | x4, "R8_UNORM R8G8_UNORM R8G8B8A8_SRGB B8G8R8A8_UNORM B8G8R8A8_SRGB R16_SFLOAT R16G16_SFLOAT A2B10G10R10_UNORM_PACK32"},
		{colour | storage | x4, "R8G8B8A8_UNORM R16G16B16A16_SFLOAT"},
		{integers, "R32_* R32G32_* R32G32B32A32_* R8G8B8A8_*INT R16G16B16A16_*INT"},
		{readOnly, "B10G11R11_* E5B9G9R9_* R8G8B8A8_SNORM"},
		{sampled | target | x4, "D16_UNORM"},
	})()
	for _, name := range Layouts() {
		has := ProbeFormats(openLayout(t, name))
		for f, want := range required {
			if has[f]&want != want {
				t.Errorf("%s: %v lacks %v", name, f, want&^has[f])
			}
		}
		if (has[pixel.D24S8]|has[pixel.D32FS8])&target == 0 || has[pixel.BC7]|has[pixel.ETC2RGB8] == 0 {
			t.Errorf("%s has no stencil or no compressed format", name)
		}
	}
}

func TestAWrittenLayoutReadsBack(t *testing.T) {
	for _, name := range Layouts() {
		d := openLayout(t, name)
		d.info.AllocationUnit = 8 << 10 // No family has this one.
		var file bytes.Buffer
		if err := WriteLayout(&file, d, `a "test"`, Basis{d.basis.Family, "a driver", 0.125}); err != nil {
			t.Fatal(err)
		}
		got := openLayout(t, writeLayout(t, file.String()))
		if !maps.Equal(ProbeFormats(got), ProbeFormats(d)) || got.textureLimits != d.textureLimits || got.family != d.family ||
			got.info.Integrated != d.info.Integrated || got.info.AllocationUnit != d.info.AllocationUnit ||
			got.info.Limits != d.info.Limits || got.Basis().Margin() != 0.125 {
			t.Errorf("%s reads back as something else from\n%s", name, &file)
		}
	}
}

// A driver that aligns every texture to 64 KiB is this far from the generic family on tiny ones.
func TestALargeErrorReadsBack(t *testing.T) {
	var file bytes.Buffer
	want := Basis{Family: "generic", Error: 127}
	if err := WriteLayout(&file, openLayout(t, ""), "", want); err != nil {
		t.Fatal(err)
	}
	if got := openLayout(t, writeLayout(t, file.String())).Basis(); got != want || got.Margin() != want.Error {
		t.Errorf("%+v has a margin of %v", got, got.Margin())
	}
}

func TestASimilarGPULendsOnlyItsHeapsAndFamily(t *testing.T) {
	d := openLayout(t, "like:steam-deck")
	if d.Basis() != (Basis{Family: "amd-vangogh"}) || !maps.Equal(d.formats, everyFormat()) || d.info.Heaps[1].Size != 6397714432 {
		t.Errorf("%+v, %+v", d.Basis(), d.info)
	}
}

func TestAllocationsTakeWholeUnits(t *testing.T) {
	d := openLayout(t, "intel-iris-xe")
	m, err := d.Allocate(driver.Request{Size: 100})
	if err != nil || d.info.AllocationUnit != 64<<10 || d.used[0] != 64<<10 {
		t.Fatalf("%d bytes are used, in units of %d: %v", d.used[0], d.info.AllocationUnit, err)
	}
	if d.Free(m); d.used[0] != 0 {
		t.Errorf("%d bytes stay used", d.used[0])
	}
}
