package budget_test

import (
	"fmt"
	"log"

	"github.com/resmgr/resmgr/budget"
)

func ExampleLoadProfile() {
	p, err := budget.LoadProfile("desktop-4gb")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.VRAM.Limit>>20, "MiB, then", p.VRAM.AtLimit)
	// Output: 3584 MiB, then evict
}

func ExampleParseProfile() {
	_, err := budget.ParseProfile([]byte("[vram]\nlimt = \"64 MiB\""))
	fmt.Println(err)
	// Output: profile:2: unknown key "limt" under [vram]; did you mean "limit"?
}
