package symbols

import (
	"slices"
	"strings"
	"testing"

	"github.com/resmgr/resmgr/report"
)

func TestMap(t *testing.T) {
	var files Files
	p := files.NewProcess()
	p.Map("/absent/c", 0x3000, 0x3000, 0x4000)
	p.Map("/absent/a", 0, 0x1000, 0x2000)
	p.Map("/absent/b", 0x2000, 0x2000, 0x3000)
	p.Map("/absent/d", 0x4000, 0x4000, 0x5000)
	p.Map("/absent/over", 0x2800, 0x2800, 0x3800)
	p.Map("/absent/empty", 0, 0x1800, 0x1800)
	var got []string
	for _, c := range p.Resolve([]uint64{0x1000, 0x1001, 0x2000, 0x2001, 0x2811, 0x3900, 0x4002, 0}) {
		got = append(got, c.File)
	}
	want := []string{"0x1000", "/absent/a+0x1000", "/absent/a+0x1fff", "0x2001", "/absent/over+0x10", "0x3900", "/absent/d+0x1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if n := testing.AllocsPerRun(10, func() { p.Map("/absent/a", 0, 0x1000, 0x2000) }); n != 0 {
		t.Errorf("mapping a module again allocates %v times", n)
	}
}

func TestRoles(t *testing.T) {
	for want, names := range map[role]string{
		interposer: "libresmgr-interpose.so libresmgr-interpose-gl.so",
		driver: `libvulkan.so.1 libvulkan_radeon.so libVkLayer_khronos_validation.so libGL.so.1 libGLU.so.1 libGLX_mesa.so.0 libEGL.so libEGL_nvidia.so.0
			libGLESv2.so.2 libGLESv1_CM.so.1 libGLdispatch.so.0 zink_dri.so libgallium-25.0.7.so libnvidia-glcore.so.550.1 amdvlk64.so libvk_swiftshader.so libepoxy.so.0`,
		system:  "libc.so.6 libc-2.31.so libstdc++.so.6 ld-linux-x86-64.so.2 libpthread.so.0",
		program: "vkcube glmark2 libglfw.so.3 libSDL2-2.0.so.0 libcairo.so.2 libvulkanscene.so libavutil.so.57 ld-game",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := roleOf("/usr/lib/" + name); got != want {
				t.Errorf("%s has role %d, want %d", name, got, want)
			}
		}
	}
}

func TestTrim(t *testing.T) {
	// A frame is a function of the program, or begins with a letter for its module's role, or with ? if it has no name.
	roles := map[string]role{"D/": driver, "S/": system, "U/": unmapped}
	for stack, want := range map[string]string{
		"D/a U/b S/c D/d load main S/e S/f _start": "load main",
		"U/jit main":                                                      "U/jit main",
		"compare S/qsort main S/a":                                        "compare S/qsort main",
		"D/a D/b S/start S/clone":                                         "D/a D/b",
		"D/a VmaBlockVector::Allocate vmaCreateImage":                     "VmaBlockVector::Allocate vmaCreateImage",
		"D/a vmaCreateImage vmalloc vmaMapMemory main":                    "vmalloc vmaMapMemory main",
		"vk::raii::Image::Image std::make_unique Sky::Sky":                "Sky::Sky",
		"ash::device::Device::create_image game::main":                    "game::main",
		"glad_debug_impl_glTexImage2D epoxy_glGenBuffers main":            "main",
		"_cgo_1f_Cfunc_f runtime.asmcgocall p._Cfunc_f p.F":               "p.F",
		"main __libc_start_call_main __libc_start_main _start":            "main",
		"work std::__invoke_impl std::thread::_State_impl::_M_run S/next": "work",
		"main S/a S/b unnamed":                                            "main",
		"game::main core::ops::function::FnOnce::call_once std::sys::__rust_begin_short_backtrace std::rt::lang_start main":          "game::main",
		"syscall15X runtime.cgocall github.com/ebitengine/purego.RegisterFunc.func4 reflect.callReflect reflect.makeFuncStub main.f": "main.f",
		"?/stub ?/glue runtime.asmcgocall p._Cfunc_f p.F":                                                                            "p.F",
		"?/stub ?/glue runtime.asmcgocall p._Cfunc_f":                                                                                "  runtime.asmcgocall p._Cfunc_f",
		"callVkCreateImage github.com/vulkan-go/vulkan.CreateImage main.f":                                                           "main.f",
		"SDL_CreateTexture_REAL IMG_LoadTexture SDL_AppInit SDL_main":                                                                "SDL_AppInit SDL_main",
		"wgpu_hal::vulkan::Device::create_texture wgpu::Device::create_texture game::main":                                           "game::main",
		"github.com/ebitengine/purego.SyscallN github.com/hajimehoshi/ebiten/v2.F golang.org/x/sync/errgroup.(*Group).Go.func1":      "github.com/hajimehoshi/ebiten/v2.F",
		"": "",
	} {
		var sites []site
		for name := range strings.FieldsSeq(stack) {
			sites = append(sites, site{module: &module{path: name, role: roles[name[:2]]}})
		}
		var got []string
		for _, c := range trim(sites, func(calls []Call, s site) []Call {
			if strings.HasPrefix(s.module.path, "?") {
				return append(calls, Call{})
			}
			return append(calls, Call{Frame: report.Frame{Func: s.module.path}})
		}, nil) {
			got = append(got, c.Func)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", stack, got, want)
		}
	}
}

func TestSymbolName(t *testing.T) {
	for symbol, want := range map[string]string{
		"load.isra.0":                           "load",
		"load.part.0.cold":                      "load",
		"main.coldStart":                        "main.coldStart",
		"main.cold":                             "main",
		"_ZN3gfx3Sky4loadEPKc":                  "gfx::Sky::load",
		"_ZN3gfx3Sky4loadEv.cold":               "gfx::Sky::load",
		"_ZN3gfx4nameB5cxx11Ev":                 "gfx::name",
		"_ZN3gfx4PoolIiE4growIdEEviT_":          "gfx::Pool::grow",
		"_ZN4game3sky4load17h0123456789abcdefE": "game::sky::load",
		"_RNvNtCs1234_4game3sky4load":           "game::sky::load",
		"_RINvCs1234_4game4loadlE":              "game::load",
		"_Znonsense":                            "_Znonsense",
	} {
		if got := symbolName(symbol); got != want {
			t.Errorf("%s: got %q, want %q", symbol, got, want)
		}
	}
}

func TestBindingsKnownByMoreThanTheirNames(t *testing.T) {
	const goGL = "/mod/github.com/go-gl/gl@v0.0.0/v3.3-core/gl/package.go"
	for name, binding := range map[string][]report.Frame{
		"an inlined closure": {{Func: "main.load.TexImage2D.func1", File: goGL, Line: 1}},
		"stripped cgo":       {{File: "game+0x1"}, {File: "game+0x2"}, {Func: "runtime.asmcgocall"}, {Func: "github.com/go-gl/gl/v2.1/gl.TexImage2D"}},
		"Rust's gl":          {{Func: "gl::bindings::TexImage2D", File: "out/bindings.rs", Line: 1}},
		"gl_generator":       {{Func: "game::gl::Gl::TexImage2D", File: "out/gl.rs", Line: 1}},
		"SDL, linked in":     {{Func: "GL_CreateTexture", File: "src/render/opengl/SDL_render_gl.c", Line: 1}, {Func: "SDL_CreateTexture_REAL"}},
	} {
		own := report.Frame{Func: "gl::Upload", File: "gl.cpp", Line: 7}
		frames := append(slices.Clone(binding), own)
		var sites []site
		for i := range frames {
			sites = append(sites, site{ret: uint64(i), module: &module{}})
		}
		got := trim(sites, func(calls []Call, s site) []Call { return append(calls, Call{Frame: frames[s.ret]}) }, nil)
		if len(got) != 1 || got[0].Frame != own {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
