package report_test

import (
	"log"
	"os"

	"github.com/resmgr/resmgr/report"
)

func ExampleSnapshot_WriteText() {
	snap := &report.Snapshot{
		Device: report.Device{Name: "Example GPU", API: "opengl"}, Profile: "tiny", Fits: true,
		Budgets: []report.Budget{{Name: "vram", Limit: 64 << 20, Used: 8 << 20, Peak: 16 << 20}},
		Resources: []report.Resource{
			{Name: "sky", Kind: report.Texture, Category: "world", Where: report.VRAM, Bytes: 6 << 20, Estimated: true,
				Format: "R8G8B8A8_SRGB", Width: 512, Height: 512, Faces: 6, Levels: 1, ResidentLevels: 1},
			{Name: "hero/mesh", Kind: report.Buffer, Where: report.VRAM, Bytes: 2 << 20},
		},
	}
	if err := snap.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Device   Example GPU (opengl)
	// Profile  tiny
	// Verdict  fits
	//
	// Budgets
	//   name     used      peak     limit  peak/limit  headroom
	//   vram  8.0 MiB  16.0 MiB  64.0 MiB       25.0%  48.0 MiB
	//
	// Largest resources (8.0 MiB in 2 resources)
	//       size  in    shape         format         name
	//   ~6.0 MiB  vram  512x512 cube  R8G8B8A8_SRGB  sky
	//    2.0 MiB  vram  buffer        -              hero/mesh
	//   ~ is an estimate: the API does not tell the size
	//
	// Categories
	//      size  share  resources  name
	//   6.0 MiB  75.0%          1  world
	//   2.0 MiB  25.0%          1  (none)
	//
	// No duplicates
}
