package symbols

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const maxCalls = 16

// role is what a module is to the program.
type role int

const (
	program    role = iota
	interposer      // our own library
	driver          // also loaders, layers and libraries of bindings
	system          // the C and C++ runtimes, which start threads and which drivers call through
	unmapped        // generated code, or a module that was not announced
)

var (
	driverFile = anyOf(
		`libvulkan[._]`, `libVkLayer`, `libMangoHud`, `librenderdoc\.`, `libvkbasalt`, `steamoverlayvulkanlayer`, `gameoverlayrenderer`,
		`lib(GL|GLU|OpenGL|GLdispatch|GLEW|epoxy|glapi|gbm|OSMesa)\.so`, `lib(EGL|GLX|GLESv\d)[._]`, // the last two also ANGLE's
		`.*_dri\.so`, `libgallium`, `dri_gbm\.`,
		`libnvidia-`, `(lib)?amdvlk`, `libvk_swiftshader`, `lib[mM]ali[.-]`,
	)
	systemFile = anyOf(
		`lib(c|pthread|dl|gcc_s|stdc\+\+|c\+\+)(-[\d.]+)?\.so`, `ld-(linux|musl|[\d.]+\.so)`, `libc\.musl`, `lib[atl]san\.so`,
		`(?i:(ntdll|kernel32|kernelbase|ucrtbased?|msvcrt|libwinpthread-1|libstdc\+\+-6)\.dll)`,
	)
	// wrapperFunc matches what is compiled into a program, and only passes its calls on.
	wrapperFunc = anyOf(
		`(\(anonymous namespace\)::)?[vV]ma[A-Z]`, `vma::`,
		`<?(ash|erupt|vulkanalia|vk_mem|glow|gleam)::`, `glad_`, `epoxy_`,
		`_cgo_`, `.*\._Cfunc_`, `runtime\.(asm)?cgocall`, `glow[A-Z]`, `callVk[A-Z]`,
		`syscall15X?(\.abi0)?$`, `reflect\.(callReflect|makeFuncStub)`, // purego's way to C, and to the functions that it makes
		// The standard library constructs vk::raii objects for make_unique and emplace_back.
		`<?(std|__gnu_cxx|core::(ops|option|result|iter))::`,
	)
	// goBinding matches their functions and also their files, since a closure that is inlined is named after its caller.
	goBinding = regexp.MustCompile(`github\.com/(go-gl/gl|vulkan-go/vulkan|goki/vulkan|ebitengine/purego|hajimehoshi/ebiten/.*/opengl/gl)[./@]`)
	// rustGL matches what gl_generator writes: the crate gl, or a module of that name.
	rustGL = regexp.MustCompile(`(^|::)gl::(bindings::|Gl::|Gles2::)?[A-Z]\w*$`)
	// These match libraries that make objects when a program asks for one of theirs.
	libraryFile = anyOf(`libSDL`, `libglbinding`, `SDL_\w+\.c$`)
	libraryFunc = anyOf(
		`(SDL|IMG|TTF)_[A-Z]`, `<?(sdl[23]|glium|vulkano|gpu_allocator|wgpu(_core|_hal)?)::`,
		`github\.com/(veandco/go-sdl2|hajimehoshi/ebiten)[./]`,
	)
	// startFunc matches the call from which on all is a runtime's: Rust's mark for that, and what starts a program or a thread on Windows.
	startFunc = regexp.MustCompile(`_rust_begin_short_backtrace|[mM]ainCRTStartup$|^BaseThreadInitThunk$`)
	// scaffoldFunc matches what runs main or a thread, in a file of the program's own.
	scaffoldFunc = anyOf(
		`_start$`, `__libc_start_`, `start_thread$`, `_*clone3?$`, `execute_native_thread_routine$`,
		`std::(thread::|__invoke|__thread_)`, `.*core::ops::function::FnOnce>?::call_once$`, `runtime\.(main|goexit)(\.abi0)?$`,
		`golang\.org/x/sync/errgroup\.`, `.*\.gowrap\d+$`,
		`invoke_main$`, `__scrt_common_main`, `pthread_create_wrapper$`,
	)
)

// anyOf matches a string that begins with one of the patterns.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("^(?:" + strings.Join(patterns, "|") + ")")
}

func roleOf(file string) role {
	switch name := path.Base(file); {
	case strings.HasPrefix(name, "libresmgr-interpose"):
		return interposer
	case driverFile.MatchString(name):
		return driver
	case systemFile.MatchString(name):
		return system
	}
	return program
}

func (s site) role() role {
	if s.module == nil {
		return unmapped
	}
	return s.module.role
}

func isWrapper(c Call) bool {
	file := path.Base(c.File)
	if strings.HasPrefix(c.Func, "vk::") {
		// Engines have namespaces of this name too.
		return c.Line == 0 || strings.HasPrefix(file, "vulkan") && strings.HasSuffix(file, ".hpp")
	}
	return file == "vk_mem_alloc.h" || wrapperFunc.MatchString(c.Func) ||
		goBinding.MatchString(c.Func) || goBinding.MatchString(c.File) || path.Ext(file) == ".rs" && rustGL.MatchString(c.Func)
}

func isLibrary(c Call) bool {
	if strings.HasPrefix(c.Func, "SDL_App") { // SDL 3 has the program define these
		return false
	}
	return libraryFile.MatchString(path.Base(c.Module)) || libraryFile.MatchString(path.Base(c.File)) || libraryFunc.MatchString(c.Func)
}

// trim resolves the part of a stack that is worth showing. It decides by
// module first, so that the files of what is dropped stay closed.
func trim(sites []site, resolve func([]Call, site) []Call, skip *Patterns) []Call {
	// What calls the C library from the very bottom is _start, which may have no name.
	if n := len(sites); n > 2 && sites[n-2].role() == system {
		sites = sites[:n-1]
	}
	for len(sites) > 0 && sites[len(sites)-1].role() == system {
		sites = sites[:len(sites)-1]
	}
	var through []Call
	notTheProgram := func(c Call) bool {
		if isWrapper(c) {
			return true
		}
		passed := isLibrary(c) || skip.Match(nil, []Call{c})
		if passed {
			through = append(through, c)
		}
		return passed
	}
	if calls := collect(pastDriver(sites), resolve, notTheProgram); len(calls) > 0 {
		calls[0].through = through
		return calls
	}
	// A stack that ends in a library says more there than in a binding, and in a binding more than in the driver.
	none := func(Call) bool { return false }
	for _, passed := range []func(Call) bool{isWrapper, none} {
		if calls := collect(pastDriver(sites), resolve, passed); len(calls) > 0 {
			return calls
		}
	}
	return collect(sites, resolve, none)
}

// pastDriver drops all up to the last of the driver's sites that precede the program's first.
func pastDriver(sites []site) []site {
	start := 0
	for i, s := range sites {
		if s.role() == program {
			break
		}
		if s.role() == driver {
			start = i + 1
		}
	}
	return sites[start:]
}

// inCgoStub reports whether the calls before calls[i] are all that cgo and a binding put between Go and
// an API, in a program that has lost the names of its C functions, as under `go run`.
func inCgoStub(calls []Call, i int) bool {
	const stubs = 2
	return i <= stubs && strings.HasPrefix(calls[i].Func, "runtime.asmcgocall") &&
		!slices.ContainsFunc(calls[:i], func(c Call) bool { return c.Func != "" })
}

// collect resolves sites, less the leading calls that skip names and the trailing scaffolding.
func collect(sites []site, resolve func([]Call, site) []Call, skip func(Call) bool) []Call {
	var calls []Call
	// kept counts the calls up to the last that is not scaffolding.
	kept := 0
	for _, s := range sites {
		if kept >= maxCalls {
			break
		}
		from := len(calls)
		if s.role() == system && from == 0 {
			continue
		}
		calls = resolve(calls, s)
		if inCgoStub(calls, from) && skip(calls[from]) {
			calls, from, kept = calls[from:], 0, 0
		}
		for from == 0 && len(calls) > 0 && skip(calls[0]) {
			calls = calls[1:]
		}
		for i := from; i < len(calls); i++ {
			if startFunc.MatchString(calls[i].Func) {
				return slices.Clip(calls[:min(kept, maxCalls)])
			}
			if s.role() != system && !scaffoldFunc.MatchString(calls[i].Func) {
				kept = i + 1
			}
		}
	}
	return slices.Clip(calls[:min(kept, maxCalls)])
}
