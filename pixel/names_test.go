package pixel_test

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/resmgr/resmgr/pixel"
)

func TestFormatsThatCannotBeSizedHaveNames(t *testing.T) {
	for f, want := range map[pixel.Format]string{127: "S8_UINT", 128: "D16_UNORM_S8_UINT", 1000066000: "ASTC_4x4_SFLOAT_BLOCK", 9999: "Format(9999)"} {
		if f.String() != want {
			t.Errorf("got %v, want %s", f, want)
		}
	}
	if _, err := pixel.ParseFormat("D16_UNORM_S8_UINT"); err == nil || pixel.Format(128).Valid() {
		t.Error("a name has made a format valid")
	}
}

func TestNamesAreThoseOfVulkansHeader(t *testing.T) {
	header, err := os.ReadFile("/usr/include/vulkan/vulkan_core.h")
	if err != nil {
		t.Skip(err)
	}
	named := 0
	for _, m := range regexp.MustCompile(`VK_FORMAT_(\w+) = ([1-9]\d*),`).FindAllStringSubmatch(string(header), -1) {
		n, _ := strconv.Atoi(m[2])
		if got := pixel.Format(n).String(); got == m[1] {
			named++
		} else if got != "Format("+m[2]+")" { // a later header has more
			t.Errorf("%d is %s, not %s", n, m[1], got)
		}
	}
	if named < 247 {
		t.Errorf("%d formats have names, and Vulkan 1.3 has 247 with PVRTC", named)
	}
}
