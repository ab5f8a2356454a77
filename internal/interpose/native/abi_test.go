//go:build linux

package native

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// assertions makes C that holds every constant and field of vk.h against its namesake in Vulkan's headers.
func assertions(header string) string {
	var c strings.Builder
	c.WriteString("#include <stddef.h>\n#include <vulkan/vulkan.h>\n#include <vulkan/vk_layer.h>\n" + header)
	for _, m := range regexp.MustCompile(`RM_(VK_\w+) =`).FindAllStringSubmatch(header, -1) {
		fmt.Fprintf(&c, "_Static_assert((int)RM_%[1]s == (int)%[1]s, \"%[1]s\");\n", m[1])
	}
	partial := regexp.MustCompile(`CreateInfo|NameInfo`)
	nested := regexp.MustCompile(`struct \{([^{}]*)\} (\w+)(\[\w+\])?;`)
	field := regexp.MustCompile(`(\w+)(\[\w+\])?[,;]`)
	for _, m := range regexp.MustCompile(`(?s)typedef struct [\w ]*\{(.*?)\} rm_(Vk\w+)(?:, rm_(Vk\w+))?;`).FindAllStringSubmatch(header, -1) {
		var fields []string
		body := nested.ReplaceAllStringFunc(strings.ReplaceAll(m[1], "RM_VK_HEAD", "sType, pNext"), func(inner string) string {
			n := nested.FindStringSubmatch(inner)
			if n[3] != "" {
				n[2] += "[1]"
			}
			for _, f := range field.FindAllStringSubmatch(n[1], -1) {
				fields = append(fields, n[2]+"."+f[1])
			}
			return ""
		})
		for _, f := range field.FindAllStringSubmatch(body, -1) {
			if f[1] != "rest" {
				fields = append(fields, f[1])
			}
		}
		for _, name := range strings.Fields(m[2] + " " + m[3]) {
			for _, f := range fields {
				fmt.Fprintf(&c, "_Static_assert(offsetof(rm_%[1]s, %[2]s) == offsetof(%[1]s, %[2]s) && sizeof ((rm_%[1]s *)0)->%[2]s == sizeof ((%[1]s *)0)->%[2]s, \"%[1]s.%[2]s\");\n", name, f)
			}
			if !partial.MatchString(name) {
				fmt.Fprintf(&c, "_Static_assert(sizeof(rm_%[1]s) == sizeof(%[1]s), \"%[1]s\");\n", name)
			}
		}
	}
	return c.String()
}

func TestVulkanDeclarationsMatchTheSystems(t *testing.T) {
	if _, err := os.Stat("/usr/include/vulkan/vk_layer.h"); err != nil {
		testenv.Missing(t, "Vulkan's headers", err)
	}
	header, err := embedded.ReadFile("c/vk.h")
	if err != nil {
		t.Fatal(err)
	}
	compile := func(header string) (string, error) {
		cmd := exec.Command("gcc", "-fsyntax-only", "-xc", "-")
		cmd.Stdin = strings.NewReader(assertions(header))
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := compile(string(header)); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	swapped := strings.Replace(string(header), "mipLevels, arrayLayers", "arrayLayers, mipLevels", 1)
	if out, _ := compile(swapped); !strings.Contains(out, "VkImageCreateInfo.mipLevels") {
		t.Errorf("two swapped fields pass:\n%s", out)
	}
}
