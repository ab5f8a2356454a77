// Draws a few frames on OpenGL with no window, and forgets to release one texture.
//
//     cc -g opengl.c $(pkg-config --cflags --libs resmgr egl gl)
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <resmgr.h>
#include <stdio.h>
#include <stdlib.h>

static void check(resmgr_result result) {
	if (result == RESMGR_OK) return;
	fprintf(stderr, "%s\n", resmgr_last_error());
	exit(1);
}

// A game would have GLFW or SDL do this.
static bool make_context(void) {
	const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
	if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return false;
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
	return context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static resmgr_texture new_target(resmgr_manager m, const char *name, uint32_t side) {
	resmgr_texture_desc desc = {
		.struct_size = sizeof desc,
		.name = name,
		.format = RESMGR_FORMAT_RGBA8,
		.width = side,
		.height = side,
		.usage = RESMGR_USAGE_RENDER_TARGET | RESMGR_USAGE_SAMPLED,
	};
	resmgr_texture texture;
	check(resmgr_new_texture(m, &desc, NULL, 0, &texture));
	return texture;
}

static void clear(resmgr_manager m, resmgr_texture target, float red) {
	resmgr_native_texture native = {.struct_size = sizeof native};
	check(resmgr_use_texture(m, target, &native));
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, native.target, native.name, 0);
	glClearColor(red, 0, 0, 1);
	glClear(GL_COLOR_BUFFER_BIT);
}

int main(void) {
	if (!make_context()) {
		fputs("EGL gives no context of OpenGL 3.3\n", stderr);
		return 77;
	}
	resmgr_device device;
	resmgr_manager m;
	resmgr_options options = {.struct_size = sizeof options, .profile = "steam-deck"};
	check(resmgr_attach_opengl(NULL, &device));
	check(resmgr_new_manager(device, &options, &m));

	resmgr_texture screen = new_target(m, "screen", 64);
	resmgr_texture shadows = new_target(m, "shadow map", 1024); // the leak

	GLuint framebuffer;
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	for (int frame = 1; frame <= 4; frame++) {
		check(resmgr_begin_frame(m));
		clear(m, shadows, 0);
		clear(m, screen, frame / 4.0f);
		check(resmgr_end_frame(m));
	}
	glDeleteFramebuffers(1, &framebuffer);

	static uint8_t pixels[64 * 64 * 4];
	resmgr_budget vram = {.struct_size = sizeof vram};
	check(resmgr_read_texture(m, screen, 0, pixels, sizeof pixels));
	check(resmgr_get_budget(m, "vram", &vram));
	printf("The screen's red is %d. VRAM: %.0f of %.0f MiB.\n", pixels[0], vram.used / 1048576.0, vram.limit / 1048576.0);

	check(resmgr_release(m, screen));
	resmgr_result closed = resmgr_close(m); // prints the leak
	check(resmgr_close_device(device));
	return closed == RESMGR_ERROR_LEAKED ? 0 : 1;
}
