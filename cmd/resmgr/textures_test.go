package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/internal/dev/testenv"
	"github.com/resmgr/resmgr/report"
)

// table returns the rows of a corpus file, without its heading.
func table(t *testing.T, path string) (rows [][]string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return rows[1:]
}

func fileNamed(t *testing.T, s *report.Snapshot, path string) report.File {
	t.Helper()
	i := slices.IndexFunc(s.Files, func(f report.File) bool { return f.Name == filepath.ToSlash(path) })
	if i < 0 {
		t.Fatalf("%s is not in the report", path)
	}
	return s.Files[i]
}

func TestCorpusTexturesAreAsExpected(t *testing.T) {
	dir := testenv.Corpus(t, "textures")
	t.Parallel()
	stdout, _ := resmgr(t, 0, "check", dir, "--format", "json")
	folder, rows := readReport(t, stdout), table(t, filepath.Join(dir, "EXPECTED.tsv"))
	if len(folder.Files) != len(rows) {
		t.Errorf("%d files, want %d", len(folder.Files), len(rows))
	}
	for _, want := range rows {
		path := filepath.Join(dir, want[0])
		stdout, _ := resmgr(t, 0, "check", path, "--format", "json")
		for _, s := range []*report.Snapshot{readReport(t, stdout), folder} {
			f := fileNamed(t, s, path)
			got := strings.Fields(fmt.Sprintln(f.Container, f.FileFormat, f.Width, f.Height, f.Depth, f.Layers, f.Faces, f.FileLevels, f.PayloadBytes))
			if f.FileFormat == "" {
				got = strings.Fields(fmt.Sprintln(f.Container, "-", f.Width, f.Height, "- - - - -"))
			}
			if !slices.Equal(got, want[1:10]) || f.Computed != strings.HasPrefix(want[2], "BASIS") {
				t.Errorf("%s: got %v, computed: %v; want %v", want[0], got, f.Computed, want[1:10])
			}
			r := s.Resources[slices.IndexFunc(s.Resources, func(r report.Resource) bool { return r.Name == f.Resource })]
			if r.Format != f.Format || r.ContentBytes != f.ContentBytes || f.Format == f.FileFormat && f.ContentBytes != f.PayloadBytes {
				t.Errorf("%+v is held as %+v", f, r)
			}
		}
	}
}

func TestCorpusTexturesVerifyOnVulkan(t *testing.T) {
	needVulkan(t)
	verifyTextures(t, "vulkan")
}

func TestCorpusTexturesVerifyOnOpenGL(t *testing.T) {
	needOpenGL(t)
	verifyTextures(t, "opengl")
}

func verifyTextures(t *testing.T, api string) {
	dir := testenv.Corpus(t, "textures")
	t.Parallel()
	stdout, stderr := resmgr(t, 1, "check", dir, "--device", api, "--verify", "--validate", "--format", "json")
	s, verified := readReport(t, stdout), 0
	for _, row := range table(t, filepath.Join(dir, "EXPECTED.tsv")) {
		path := filepath.ToSlash(filepath.Join(dir, row[0]))
		f := fileNamed(t, s, path)
		lacking := slices.ContainsFunc(s.Findings, func(x report.Finding) bool { return x.Names[0] == f.Resource })
		if lacking && !strings.HasPrefix(f.Format, "ASTC") && !strings.HasPrefix(f.Format, "ETC2") && f.Depth == 1 {
			t.Errorf("%s: every desktop driver has %s", row[0], f.Format)
		}
		if told := strings.Contains(stderr, "not verified: "+path+": "); f.Verified == lacking || told == f.Verified {
			t.Errorf("%s: verified: %v; said not to be: %v; the driver lacks it: %v", row[0], f.Verified, told, lacking)
		}
		if f.Verified {
			verified++
		}
	}
	for _, want := range []string{fmt.Sprintf("compared %d textures", verified), "all match.", "Validation gave 0 messages."} {
		if !strings.Contains(stderr, want) {
			t.Errorf("no %q in\n%s", want, stderr)
		}
	}
}

func TestCorpusScenesPass(t *testing.T) {
	dir := testenv.Corpus(t, "scenes")
	t.Parallel()
	for _, row := range table(t, filepath.Join(dir, "INDEX.tsv")) {
		if size, _ := strconv.Atoi(row[5]); testing.Short() && size > 8<<20 && row[6] == "-" {
			continue // as in corpusScene
		}
		stdout, _ := resmgr(t, 0, "check", filepath.Join(dir, row[0]), "--profile", "steam-deck", "--format", "json")
		var images, texels uint64
		for _, f := range readReport(t, stdout).Files {
			by := "KHR_draco_mesh_compression"
			if f.Kind == report.Texture {
				images, texels, by = images+1, texels+f.ContentBytes, "KHR_texture_basisu"
			}
			if f.Computed != (row[6] == by) {
				t.Errorf("%s: computed: %v", f.Name, f.Computed)
			}
		}
		if fmt.Sprint(images) != row[4] || fmt.Sprint(texels) != row[5] && row[6] != "KHR_texture_basisu" {
			t.Errorf("%s: %d images of %d bytes, want %s of %s", row[0], images, texels, row[4], row[5])
		}
	}
}

func TestBasisFollowsTheProfile(t *testing.T) {
	path := testenv.Corpus(t, "textures", "color_grid_uastc_zstd.ktx2")
	for profile, want := range map[string]string{"steam-deck": "BC7_SRGB_BLOCK", "quest-2": "ASTC_4x4_SRGB_BLOCK"} {
		stdout, _ := resmgr(t, 0, "check", path, "--profile", profile, "--format", "json")
		if r := readReport(t, stdout).Resources[0]; r.Format != want || r.ContentBytes != 1<<20 || !r.Computed {
			t.Errorf("%s: %+v", profile, r)
		}
	}
}
