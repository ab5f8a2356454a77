//go:build linux && (amd64 || arm64)

package interpose_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type hook struct{ name, op, letters string }

func hooks(t *testing.T) (all []hook) {
	for _, m := range regexp.MustCompile(`(?m)^CALL\((\w+), (\w+), "(.*)"\)`).FindAllStringSubmatch(contents(t, "native/c/gl_calls.h"), -1) {
		all = append(all, hook{m[1], m[2], m[3]})
	}
	if len(all) < 200 {
		t.Fatalf("only %d hooks were found", len(all))
	}
	return all
}

func joined(t *testing.T, patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		check(t, err)
		for _, path := range paths {
			all.WriteString(contents(t, path))
		}
	}
	return all.String()
}

func glHeaders(t *testing.T) string {
	needGLHeaders(t)
	return joined(t, "/usr/include/GL/gl.h", "/usr/include/GL/glext.h", "/usr/include/GL/glx.h", "/usr/include/GL/glxext.h", "/usr/include/GLES*/gl*.h", "/usr/include/EGL/egl*.h")
}

func TestGLHooksMatchTheHeaders(t *testing.T) {
	prototypes := map[string][]string{}
	for _, m := range regexp.MustCompile(`[ *](e?gl[A-Z]\w+)\)? ?\(([^()]*)\)(?:\)\( void \))?;`).FindAllStringSubmatch(glHeaders(t), -1) {
		prototypes[m[1]] = slices.DeleteFunc(strings.Split(m[2], ","), func(p string) bool { return strings.TrimSpace(p) == "void" })
	}
	// Of these the headers have only a type, or an unusual form.
	prototypes["glXGetProcAddress"] = []string{"const GLubyte *procname"}
	prototypes["glXGetProcAddressARB"] = prototypes["glXGetProcAddress"]
	names := map[rune]string{
		't': "target|writetarget|dsttarget|identifier|type|pname|attribute", 'n': "texture|buffer|renderbuffer|writebuffer|dstname|name|object|readframebuffer",
		'o': "(orig)?texture|array|vaobj|(draw)?framebuffer",
		'l': "levels?", 'i': "(internal)?format", 'w': "width", 'h': "height", 'd': "depth", 'x': "xoffset", 'y': "yoffset", 'z': "zoffset",
		'f': "format", 'k': "type", 's': "samples", 'c': "n|count|length|imagesize", 'g': "usage|flags|access", 'u': "(tex)?unit|texture|(binding)?index|first|attachment",
		'T': "dpy", 'N': "ctx", 'O': "share_?(list|context)", 'X': "offset", 'C': "size", '-': `\w+`,
		'P': "pixels|data|bits|img|label|textures|buffers|renderbuffers|framebuffers|arrays|procname|params|value",
	}
	wide := regexp.MustCompile(`\*|ptr|Context|Display`)
	floating := regexp.MustCompile(`(float|double) \w`)
	all := hooks(t)
	if !slices.IsSortedFunc(all, func(a, b hook) int { return strings.Compare(a.name, b.name) }) {
		t.Error("the table is out of order")
	}
	for _, h := range all {
		parameters, found := prototypes[h.name]
		if !found || len(parameters) != len(h.letters) || len(parameters) > 15 {
			t.Errorf("%s has the letters %q, and the parameters %q", h.name, h.letters, parameters)
			continue
		}
		for i, letter := range h.letters {
			p := strings.TrimSpace(parameters[i])
			named := regexp.MustCompile(`(?i)[ *](` + names[letter] + `)$`).MatchString(p)
			if !named || letter != '-' && wide.MatchString(p) != (letter < 'a') || floating.MatchString(p) {
				t.Errorf("%s: %q is no %c", h.name, p, letter)
			}
		}
	}
}

// In the shim, glwatch and the table of formats, a constant is named as in the headers, or its line's comment does that.
func TestGLConstantsMatchTheHeaders(t *testing.T) {
	number := func(s string) uint64 {
		n, err := strconv.ParseUint(s, 0, 64)
		check(t, err)
		return n
	}
	defined := map[string]uint64{}
	for _, m := range regexp.MustCompile(`#define\s+(GLX?_\w+)\s+(0x[[:xdigit:]]+)\b`).FindAllStringSubmatch(glHeaders(t), -1) {
		defined[m[1]] = number(m[2])
	}
	hex, name, checked := regexp.MustCompile(`\b0x[[:xdigit:]]+`), regexp.MustCompile(`\bGLX?_\w+`), 0
	for line := range strings.Lines(joined(t, "native/c/gl*.c", "glwatch/*.go", "../formats/gl.go", "../formats/gltable.go")) {
		values, names := hex.FindAllString(line, -1), name.FindAllString(line, -1)
		for i, value := range values {
			if checked++; len(names) != len(values) || defined[names[i]] != number(value) {
				t.Errorf("the headers do not bear out %s", line)
			}
		}
	}
	if checked < 300 {
		t.Errorf("only %d constants were found", checked)
	}
}

func TestGLEventsAreNumberedAlike(t *testing.T) {
	for _, prefix := range []string{"op", "w", "content"} {
		list := func(pattern, path string) (names []string) {
			for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(contents(t, path), -1) {
				names = append(names, strings.ToUpper(strings.ReplaceAll(m[1], "_", "")))
			}
			return names
		}
		inC, inGo := list(`[\t ]`+strings.ToUpper(prefix)+`_(\w+)(?:,| \})`, "native/c/gl.h"), list(`(?m)^\t`+prefix+`([A-Z]\w*)(?:$| .*iota)`, "glwatch/call.go")
		if len(inGo) < 3 || len(inC) < len(inGo) || !slices.Equal(inC[:len(inGo)], inGo) {
			t.Errorf("C has %v, and Go %v", inC, inGo)
		}
	}
}
