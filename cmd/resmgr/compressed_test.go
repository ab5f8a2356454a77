package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
)

// verifiesOnVulkan requires every resource of the files to be loaded and read back.
func verifiesOnVulkan(t *testing.T, paths ...string) {
	t.Helper()
	stdout, stderr := resmgr(t, 0, append([]string{"check", "--profile", "steam-deck", "--device", "vulkan", "--verify", "--validate", "--format", "json"}, paths...)...)
	files := readReport(t, stdout).Files
	if len(files) < len(paths) || !strings.HasSuffix(stderr, "all match.\nValidation gave 0 messages.\n") {
		t.Errorf("%d resources from %d files:\n%s", len(files), len(paths), stderr)
	}
	for _, f := range files {
		if !f.Verified {
			t.Errorf("%s is not verified", f.Name)
		}
	}
}

// gltfpack copies images as they are, so scenes whose bulk is images are left out. So are those that it cannot read.
func TestPackedCorpusScenesVerify(t *testing.T) {
	testenv.Heavy(t)
	needVulkan(t)
	dir := testenv.Corpus(t, "scenes")
	t.Parallel()
	var packed []string
	for _, row := range table(t, filepath.Join(dir, "INDEX.tsv")) {
		if size, _ := strconv.Atoi(row[5]); size < 32<<20 && row[6] == "-" {
			packed = append(packed, testenv.Packed(t, filepath.Join(dir, row[0])))
		}
	}
	verifiesOnVulkan(t, packed...)
}
