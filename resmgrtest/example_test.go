package resmgrtest_test

import (
	"fmt"

	"github.com/resmgr/resmgr"
	"github.com/resmgr/resmgr/resmgrtest"
)

func ExampleNew() {
	t := new(fakeTest) // in a test, its own *testing.T
	m := resmgrtest.New(t, resmgrtest.Profile("steam-deck"))
	if _, err := m.NewBuffer(resmgr.BufferDesc{Name: "forgotten", Size: 1024}, nil); err != nil {
		t.Fatal(err)
	}

	t.end()
	fmt.Println("failed:", t.failures != "")
	// Output: failed: true
}
