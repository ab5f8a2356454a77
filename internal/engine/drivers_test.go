package engine_test

import (
	"testing"

	"github.com/resmgr/resmgr/internal/dev/realdriver"
	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// These tests move bytes between host and device, in formats that every driver has.
func TestContentOnOtherDrivers(t *testing.T) {
	testenv.Heavy(t)
	realdriver.EachSoftware(t, func(t *testing.T) {
		t.Run("EveryShapeReadsBack", TestEveryShapeReadsBack)
		t.Run("CallersBytesAreCopied", TestCallersBytesAreCopied)
		t.Run("RegionWriteWithPitch", TestRegionWriteWithPitch)
		t.Run("MappedBuffer", TestMappedBufferPassesBytesBothWays)
		t.Run("GeneratedMips", TestGeneratedMips)
		t.Run("StartedReadsDoNotWait", TestStartedReadsDoNotWait)
		t.Run("MovedTextureIsListedAndKeepsEveryLevel", TestMovedTextureIsListedAndKeepsEveryLevel)
		t.Run("WriteToAnEvictedTexture", TestWriteToAnEvictedTexture)
		t.Run("TilesHoldTheirTexels", TestTilesHoldTheirTexels)
		t.Run("AgainstTheModel", TestAgainstTheModel)
	})
}
