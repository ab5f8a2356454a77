// An engine that makes all its textures in one function. It plays the steps named on its command line.
// A comment "@NAME" marks a line that a report is to name.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static EGLDisplay display;
static EGLContext context;
static EGLSurface surface;
static GLuint textures[1024];
static int made;

static void open_context(void) {
	EGLConfig config;
	EGLint n;
	display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	eglInitialize(display, NULL, NULL);
	eglBindAPI(EGL_OPENGL_API);
	eglChooseConfig(display, (EGLint[]){EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE}, &config, 1, &n);
	surface = eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE});
	context = eglCreateContext(display, config, NULL, NULL);
	if (!eglMakeCurrent(display, surface, surface, context)) _exit(3);
}

static void close_context(void) {
	eglMakeCurrent(display, NULL, NULL, NULL);
	eglDestroyContext(display, context);
	eglTerminate(display);
}

static void bind_new(void) {
	glGenTextures(1, &textures[made]);
	glBindTexture(GL_TEXTURE_2D, textures[made++]);
}

static void make_texture(int side, const void *texels) {
	bind_new();
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels); // @wrapper
}

static void load_level(void) {
	make_texture(256, NULL); // @level
}

static void draw_hud(void) {
	make_texture(16, NULL); // @hud
}

static void draw_map(void) {
	make_texture(8, NULL); // @map
}

static void load_twice(void) {
	static unsigned char texels[64 * 64 * 4];
	memset(texels, 7, sizeof texels);
	make_texture(64, texels); // @first
	make_texture(64, texels); // @second
}

static void leak(void) {
	bind_new();
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 128, 128); // @large
	bind_new();
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 32, 32); // @small
}

int main(int argc, char **argv) {
	// As engines do, it may first try the GPU in a child.
	if (argc > 1 && !strcmp(argv[1], "probe")) {
		if (fork() == 0) {
			open_context();
			close_context();
			return 0;
		}
		wait(NULL);
	}
	open_context();
	for (char **step = argv + 1; *step; step++) {
		if (!strcmp(*step, "level")) load_level();
		if (!strcmp(*step, "twice")) load_twice();
		if (!strcmp(*step, "leak")) leak();
		if (!strcmp(*step, "tidy")) glDeleteTextures(made, textures);
		for (int frame = 0; frame < 300 && (!strcmp(*step, "grow") || !strcmp(*step, "still")); frame++) {
			if (!strcmp(*step, "grow")) {
				draw_hud();
				draw_map();
			}
			eglSwapBuffers(display, surface);
		}
	}
	close_context();
	return 0;
}
