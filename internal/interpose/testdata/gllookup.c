// Checks that dlsym means what it does without the shim. It is built as a program that has no GL, and with -DLIBRARY=N
// as: 1, a preload with a function that 2, a second one, has too; 3, a plug-in that is linked with GL;
// 4, an overlay, which hooks a function of GL's and finds the real one by dlsym;
// 5, a loader whose variables are named as the functions; 6, a plug-in or program that draws through those.
#define _GNU_SOURCE
#include <EGL/egl.h>
#include <EGL/eglext.h>
#if LIBRARY < 5
#include <GL/gl.h>
#endif
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(x) ((x) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #x), exit(1)))

#if LIBRARY == 1
int chain(void) { return 10 + ((int (*)(void))dlsym(RTLD_NEXT, "chain"))(); }
#elif LIBRARY == 2
int chain(void) { return dlsym(RTLD_NEXT, "chain") ? -1 : 2; }
#elif LIBRARY == 3
void draw(void) {
	MUST(dlsym(RTLD_DEFAULT, "draw") && !dlerror());
	void (*storage)(GLenum, GLenum, GLsizei, GLsizei) = dlsym(RTLD_DEFAULT, "glRenderbufferStorage");
	MUST(storage && !dlerror());
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	MUST(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
	EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, NULL);
	MUST(eglMakeCurrent(display, NULL, NULL, context));
	glBindTexture(GL_TEXTURE_2D, 7);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL); // @plug-in
	storage(GL_RENDERBUFFER, GL_RGBA8, 8, 8);
	MUST(glGetError() == GL_INVALID_OPERATION);
	MUST(eglReleaseThread() && eglDestroyContext(display, context));
}
#elif LIBRARY == 4
void glTexImage2D(GLenum target, GLint level, GLint internal, GLsizei w, GLsizei h, GLint border, GLenum format, GLenum type, const void *pixels) {
	puts("overlay");
	__typeof__(&glTexImage2D) real = dlsym(dlopen("libGL.so.1", RTLD_LAZY), "glTexImage2D");
	real(target, level, internal, w, h, border, format, type, pixels);
}
#elif LIBRARY == 5
void *glBindBuffer, *glBufferData, **const table[] = {&glBufferData};
void load(void) {
	glBindBuffer = eglGetProcAddress("glBindBuffer");
	**(void **const volatile *)table = eglGetProcAddress("glBufferData");
}
#elif LIBRARY == 6
extern void load(void), (*glBindBuffer)(int, int), (*glBufferData)(int, long, void *, int);
void draw(void) {
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	MUST(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
	MUST(eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, NULL)) && !glBufferData);
	load();
	// Another library has come, and the variables hold hooks by now.
	MUST(dlopen("libGLESv2.so.2", RTLD_LAZY) && (void *)eglGetProcAddress("glBufferData") == glBufferData);
	glBindBuffer(0x8892, 1);
	glBufferData(0x8892, 100, NULL, 0x88E4); // @variable
	exit(0);
}
int main(void) { draw(); }
#else
static void must_lack(void *handle, const char *name) {
	MUST(!dlsym(handle, name));
	const char *why = dlerror();
	MUST(why && strstr(why, name) && !dlerror());
}

static void must_lack_gl(void) {
	void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_LAZY), dlopen("libm.so.6", RTLD_LAZY)};
	for (int i = 0; i < 4; i++) {
		must_lack(handles[i], "glXGetProcAddressARB");
		must_lack(handles[i], "eglSwapBuffers");
		must_lack(handles[i], "glNothing");
		MUST(dlsym(handles[i], "malloc") && !dlerror());
	}
}

int main(int argc, char **argv) {
	must_lack_gl();
	MUST(((int (*)(void))dlsym(RTLD_NEXT, "chain"))() == 12);
	if (argc < 2) return 0;
	void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
	MUST(plugin);
	((void (*)(void))dlsym(plugin, "draw"))();
	must_lack_gl();

	void *egl = dlopen("libEGL.so.1", RTLD_LAZY | RTLD_GLOBAL);
	must_lack(egl, "glXSwapBuffers");
	void *(*get_proc)(const char *) = dlsym(egl, "eglGetProcAddress");
	MUST(get_proc && !dlerror() && get_proc == dlsym(egl, "eglGetProcAddress"));
	MUST(dlsym(RTLD_DEFAULT, "eglSwapBuffers") && !dlerror() && dlsym(RTLD_NEXT, "eglSwapBuffers") && !dlerror());
	MUST(!get_proc("eglSwapBuffersRegion2NOK"));
	return 0;
}
#endif
