// Package drivertest holds what every driver is tested with: the conformance
// suite, and a Spy that counts calls and injects faults.
package drivertest

import (
	"testing"

	"github.com/resmgr/resmgr/internal/driver"
)

// Run checks a driver against the contract of driver.Driver. Each subtest
// calls open, and closes the driver at its end. Under Info.RenderThreadOnly,
// memory and objects stay on the goroutine that called open.
func Run(t *testing.T, open func(*testing.T) driver.Driver) { run(t, open, true) }

// RunWithoutContent is Run for a device that takes commands and executes none.
// It makes the same calls, and compares nothing that it reads back.
func RunWithoutContent(t *testing.T, open func(*testing.T) driver.Driver) { run(t, open, false) }

func run(t *testing.T, open func(*testing.T) driver.Driver, executes bool) {
	for _, c := range []struct {
		name string
		run  func(*rig)
	}{
		{"Info", testInfo},
		{"Needs", testNeeds},
		{"Unsupported", testUnsupported},
		{"MemoryTypes", testMemoryTypes},
		{"SharedBlock", testSharedBlock},
		{"RecycledRange", testRecycledRange},
		{"Dedicated", testDedicated},
		{"PartialFlush", testPartialFlush},
		{"BufferUsages", testBufferUsages},
		{"BufferRanges", testBufferRanges},
		{"Shapes", testShapes},
		{"Formats", testFormats},
		{"Regions", testRegions},
		{"Targets", testTargets},
		{"Transient", testTransient},
		{"Aliased", testAliased},
		{"Addressed", testAddressed},
		{"Priority", testPriority},
		{"Labels", testLabels},
		{"Budgets", testBudgets},
		{"CopyShapes", testCopyShapes},
		{"CopyFormats", testCopyFormats},
		{"CopyOrder", testCopyOrder},
		{"MipValues", testMipValues},
		{"MipShapes", testMipShapes},
		{"BufferOrder", testBufferOrder},
		{"TextureOrder", testTextureOrder},
		{"Serials", testSerials},
		{"SubmitOrder", testSubmitOrder},
		{"Concurrency", testConcurrency},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(newRig(t, open(t), executes)) })
	}
	RunSparse(t, open, executes)
	t.Run("CloseWaits", func(t *testing.T) {
		d := open(t)
		if _, err := d.Submit(nil); err != nil {
			t.Errorf("Submit: %v", err)
		}
		if err := d.Close(); err != nil {
			t.Errorf("Close with a fence outstanding: %v", err)
		}
	})
}
