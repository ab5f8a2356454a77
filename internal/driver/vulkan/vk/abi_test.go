//go:build cgo

package vk

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/internal/driver"
	"github.com/resmgr/resmgr/pixel"
)

// The part for Windows takes only a few of that system's types, so it can be checked anywhere.
const systemHeader = `#define VK_ENABLE_BETA_EXTENSIONS
#include <vulkan/vulkan.h>
typedef void *HANDLE, *HINSTANCE, *HWND, *HMONITOR, SECURITY_ATTRIBUTES;
typedef const uint16_t *LPCWSTR;
typedef uint32_t DWORD;
#include <vulkan/vulkan_win32.h>
`

// runC compiles and runs a program, and returns what it prints.
func runC(t *testing.T, head, body string) (string, error) {
	exe := filepath.Join(t.TempDir(), "abi.exe")
	cc := strings.Fields(cmp.Or(os.Getenv("CC"), "cc"))
	cmd := exec.Command(cc[0], append(cc[1:], "-I.", "-o", exe, "-xc", "-")...)
	cmd.Stdin = strings.NewReader(head + "\n#include <stdio.h>\nint main(void) {\n" + body + "}\n")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	if err := testenv.Startable(exe); err != nil {
		return "", err
	}
	out, err := exec.Command(exe).Output()
	return string(out), err
}

func mustRunC(t *testing.T, head, body string) string {
	t.Helper()
	out, err := runC(t, head, body)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func needHeaders(t *testing.T) {
	if _, err := runC(t, systemHeader, ""); err != nil {
		testenv.Missing(t, "a C compiler and the Vulkan headers", err)
	}
}

// probes returns C that prints every fact in the header, and C that checks its
// functions against the system's. A declaration of a new form fails the test.
func probes(t *testing.T, header string) (facts, signatures string) {
	rest := regexp.MustCompile(`//.*`).ReplaceAllString(header, "")
	take := func(pattern string, each func(m []string)) {
		re := regexp.MustCompile(pattern)
		for _, m := range re.FindAllStringSubmatch(rest, -1) {
			each(m)
		}
		rest = re.ReplaceAllString(rest, "")
	}
	show := func(expr string) {
		facts += fmt.Sprintf("printf(\"%%s = %%lld\\n\", %q, (long long)(%s));\n", expr, expr)
	}
	signature := func(name, result, params string) {
		signatures += fmt.Sprintf("if (!__builtin_types_compatible_p(PFN_%s, %s (VKAPI_PTR *)%s)) puts(\"%[1]s differs\");\n", name, result, params)
	}
	take(`typedef struct \{([^{}]*)\} (\w+);`, func(m []string) {
		show("sizeof(" + m[2] + ")")
		show("_Alignof(" + m[2] + ")")
		for _, field := range regexp.MustCompile(`(\w+)(?:\[\w+\])*\s*[,;]`).FindAllStringSubmatch(m[1], -1) {
			show(fmt.Sprintf("offsetof(%s, %s)", m[2], field[1]))
			show(fmt.Sprintf("sizeof(((%s *)0)->%s)", m[2], field[1]))
		}
	})
	take(`typedef u?int\w+_t (\w+);`, func(m []string) { show("sizeof(" + m[1] + ")") })
	take(`#define (VK_\w+) ".*`, func(m []string) { facts += fmt.Sprintf("puts(%q \" = \" %[1]s);\n", m[1]) })
	take(`#define (VK_\w+) .*`, func(m []string) { show(m[1]) })
	take(`(VK_\w+) = [^,]+,`, func(m []string) { show(m[1]) })
	take(`\tF\((\w+), (\w+), (.*)\)(?: \\)?\n`, func(m []string) { signature(m[2], m[1], m[3]) })
	take(`typedef (\w+)\(CALL \*PFN_(\w+)\)(.*);`, func(m []string) { signature(m[2], m[1], m[3]) })
	take(`typedef struct \w+ \w+;|enum \{\s*\};|(?m)^#(if|else|endif|include|define (CALL|RESMGR_\w+_H|\w+_FUNCTIONS)).*`, func([]string) {})
	if rest = strings.TrimSpace(rest); rest != "" {
		t.Fatalf("api.h has declarations that this test cannot read:\n%s", rest)
	}
	return facts, signatures
}

func differences(t *testing.T, header string) []string {
	facts, signatures := probes(t, header)
	ours := strings.Split(mustRunC(t, header, facts), "\n")
	theirs := strings.Split(mustRunC(t, systemHeader, facts+signatures), "\n")
	var found []string
	for i, want := range theirs[:len(theirs)-1] {
		if i >= len(ours)-1 {
			found = append(found, want)
		} else if ours[i] != want {
			found = append(found, fmt.Sprintf("ours: %s; Vulkan's: %s", ours[i], want))
		}
	}
	return found
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestABI(t *testing.T) {
	needHeaders(t)
	header := readFile(t, "api.h")
	if _, err := runC(t, systemHeader, "return !VK_EXT_host_image_copy;"); err == nil {
		header += readFile(t, "recent.h")
	}
	for _, d := range differences(t, header) {
		t.Error(d)
	}
}

func TestABICatchesPlantedFaults(t *testing.T) {
	needHeaders(t)
	probes(t, readFile(t, "recent.h")) // it must be readable, even where there is nothing to hold it against
	header := strings.NewReplacer(
		"srcOffset, dstOffset, size", "dstOffset, srcOffset, size",
		"VK_FILTER_LINEAR = 1", "VK_FILTER_LINEAR = 0",
		"vkFreeMemory, (VkDevice, VkDeviceMemory,", "vkFreeMemory, (VkDevice,",
		"typedef int32_t VkResult;", "typedef int32_t VkResult;\ntypedef struct { uint32_t width; } VkExtent2D;",
	).Replace(readFile(t, "api.h"))
	found := strings.Join(differences(t, header), "\n")
	for _, want := range []string{"offsetof(VkBufferCopy, srcOffset)", "VK_FILTER_LINEAR", "vkFreeMemory", "sizeof(VkExtent2D)"} {
		if !strings.Contains(found, want) {
			t.Errorf("%s was missed; found:\n%s", want, found)
		}
	}
}

func TestVulkanIsDeclaredOnlyInAPI(t *testing.T) {
	declares := regexp.MustCompile(`\} Vk\w+;|struct Vk\w+|#define VK_\w+|\bVK_\w+ = `)
	files, _ := filepath.Glob("*.*")
	for _, name := range files {
		if name == "api.h" || name == "recent.h" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if found := declares.FindString(readFile(t, name)); found != "" {
			t.Errorf("%s has %q, out of TestABI's sight", name, found)
		}
	}
}

func TestGoValuesAreVulkans(t *testing.T) {
	needHeaders(t)
	values := map[string]uint32{
		"VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT":        uint32(driver.DeviceLocal),
		"VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT":        uint32(driver.HostVisible),
		"VK_MEMORY_PROPERTY_HOST_COHERENT_BIT":       uint32(driver.HostCoherent),
		"VK_MEMORY_PROPERTY_HOST_CACHED_BIT":         uint32(driver.HostCached),
		"VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT":    uint32(driver.LazilyAllocated),
		"VK_MEMORY_PROPERTY_PROTECTED_BIT":           uint32(driver.Protected),
		"VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD": uint32(driver.DeviceCoherent),
		"VK_MEMORY_PROPERTY_DEVICE_UNCACHED_BIT_AMD": uint32(driver.DeviceUncached),
		"VK_API_VERSION_1_1":                         Version11,
		"VK_API_VERSION_1_2":                         Version12,
		"VK_API_VERSION_1_3":                         Version13,
	}
	for _, f := range pixel.Formats() {
		values["VK_FORMAT_"+f.String()] = uint32(f)
	}
	var body string
	for name, value := range values {
		body += fmt.Sprintf("if (%s != %d) puts(\"%[1]s is not %[2]d\");\n", name, value)
	}
	if out := mustRunC(t, systemHeader, body); out != "" {
		t.Error(out)
	}
}
