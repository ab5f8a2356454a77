package avif_test

import (
	"fmt"
	"log"

	"github.com/resmgr/resmgr/loader"
	_ "github.com/resmgr/resmgr/loader/avif"
)

func Example() {
	outline, err := loader.Inspect("testdata/alpha.avif", loader.Options{})
	if err != nil {
		log.Fatal(err)
	}
	picture := outline.Parts[0]
	fmt.Println(picture.Container, picture.Width, picture.Height, picture.Format)
	// Output: AVIF 13 7 R8G8B8A8_SRGB
}
