// Plays the steps named on its command line, the first of which opens a context: egl, gles, gles2 or glx.
// A comment "@NAME" marks a line that a report is to name. It reaches GL in one of three ways, by -DLINKED,
// -DPROC (GetProcAddress) or -DDLSYM.
#define _GNU_SOURCE
#define GL_GLEXT_PROTOTYPES
#define GLX_GLXEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MUST(x) ((x) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #x), exit(1)))

static bool glx, es;

#ifdef LINKED
#define F(name) name
#else
static void *find(const char *name) {
	bool egl = name[0] == 'e';
	void *library = dlopen(egl ? "libEGL.so.1" : es ? "libGLESv2.so.2" : "libGL.so.1", RTLD_LAZY | RTLD_LOCAL);
#ifdef PROC
	if (!glx) library = dlopen("libEGL.so.1", RTLD_LAZY | RTLD_LOCAL);
	void *found = ((void *(*)(const char *))dlsym(library, glx ? "glXGetProcAddressARB" : "eglGetProcAddress"))(name);
#else
	void *found = dlsym(library, name);
#endif
	MUST(found);
	return found;
}
#define F(name) ((__typeof__(&name))find(#name))
#endif

static void *display, *context, *other;
static GLXFBConfig config;
static GLXPbuffer pbuffer;
static EGLConfig egl_config;
static EGLSurface surface;
static int es_version = 3;
static unsigned char noise[1 << 18];

static void *new_context(void *share) {
	void *made = glx ? (void *)F(glXCreateNewContext)(display, config, GLX_RGBA_TYPE, share, True)
	                 : F(eglCreateContext)(display, egl_config, share, (EGLint[]){es ? EGL_CONTEXT_CLIENT_VERSION : EGL_NONE, es_version, EGL_NONE});
	MUST(made);
	return made;
}

static void use(void *c) {
	if (glx)
		MUST(F(glXMakeContextCurrent)(display, c ? pbuffer : 0, c ? pbuffer : 0, c));
	else
		MUST(F(eglMakeCurrent)(display, c ? surface : NULL, c ? surface : NULL, c));
}

static void destroy(void *c) {
	if (glx)
		F(glXDestroyContext)(display, c);
	else
		MUST(F(eglDestroyContext)(display, c));
}

static void open_egl(void) {
	EGLint n;
	display = F(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	MUST(F(eglInitialize)(display, NULL, NULL) && F(eglBindAPI)(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
	EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT | EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8, EGL_NONE};
	MUST(F(eglChooseConfig)(display, wanted, &egl_config, 1, &n) && n);
	surface = F(eglCreatePbufferSurface)(display, egl_config, (EGLint[]){EGL_WIDTH, 64, EGL_HEIGHT, 64, EGL_NONE});
	use(context = new_context(NULL));
}

static void open_gles(void) { es = true, open_egl(); }
static void open_gles2(void) { es_version = 2, open_gles(); }

static void open_glx(void) {
	int n;
	glx = true;
	MUST(display = XOpenDisplay(NULL));
	GLXFBConfig *configs = F(glXChooseFBConfig)(display, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &n);
	MUST(configs && n);
	config = configs[0];
	pbuffer = F(glXCreatePbuffer)(display, config, (int[]){GLX_PBUFFER_WIDTH, 64, GLX_PBUFFER_HEIGHT, 64, None});
	use(context = new_context(NULL));
}

static void swap(void) {
	if (glx)
		F(glXSwapBuffers)(display, pbuffer);
	else
		MUST(F(eglSwapBuffers)(display, surface));
}

static GLenum error(void) { return F(glGetError)(); }
static void close_context(void) { MUST(!error()), use(NULL), destroy(context); }
static void doom(void) { destroy(context); }
static void release(void) { MUST(F(eglReleaseThread)()); }
static void terminate(void) { MUST(F(eglTerminate)(display)); }
static void share(void) { other = new_context(context); }
static void apart(void) { other = new_context(NULL); }
static void killed(void) { raise(SIGKILL); }

static void switch_contexts(void) {
	void *was = context;
	use(context = other);
	other = was;
}

static GLuint texture(GLenum target, const char *label) {
	GLuint name;
	F(glGenTextures)(1, &name);
	F(glBindTexture)(target, name);
	if (label) F(glObjectLabel)(GL_TEXTURE, name, -1, label);
	return name;
}

static GLuint buffer(GLenum target, const char *label) {
	GLuint name;
	F(glGenBuffers)(1, &name);
	F(glBindBuffer)(target, name);
	if (label) F(glObjectLabel)(GL_BUFFER, name, -1, label);
	return name;
}

static GLuint rgba(const char *label, int side, const void *pixels) {
	GLuint name = texture(GL_TEXTURE_2D, label);
	F(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels); // @rgba
	return name;
}

static void tidy(void) {
	GLuint names[300];
	for (int i = 0; i < 300; i++) names[i] = rgba(NULL, 4, NULL);
	F(glDeleteTextures)(300, names);
	names[0] = buffer(GL_ARRAY_BUFFER, NULL);
	F(glBufferData)(GL_ARRAY_BUFFER, 4096, NULL, GL_STATIC_DRAW);
	F(glDeleteBuffers)(1, names);
	texture(GL_TEXTURE_2D, "without storage");
}

static void leak(void) {
	texture(GL_TEXTURE_2D, "hero");
	F(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGB, 256, 256, 0, GL_RGB, GL_UNSIGNED_BYTE, noise); // @texture
	F(glGenerateMipmap)(GL_TEXTURE_2D);
	for (int i = 0; i < 3; i++) {
		buffer(GL_ARRAY_BUFFER, NULL);
		F(glBufferData)(GL_ARRAY_BUFFER, 4096, noise + i, GL_STATIC_DRAW); // @buffers
	}
	GLuint name;
	F(glGenRenderbuffers)(1, &name);
	F(glBindRenderbuffer)(GL_RENDERBUFFER, name);
	F(glRenderbufferStorage)(GL_RENDERBUFFER, GL_DEPTH_COMPONENT16, 64, 64); // @renderbuffer
}

static void free_leaked(void) {
	F(glDeleteTextures)(1, (GLuint[]){1});
	F(glDeleteBuffers)(3, (GLuint[]){1, 2, 3});
	F(glDeleteRenderbuffers)(1, (GLuint[]){1});
}

static void *leak_there(void *c) {
	if (!glx) F(eglBindAPI)(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
	MUST(F(eglMakeCurrent)(display, NULL, NULL, c));
	leak();
	release();
	return NULL;
}

static void thread(void) {
	pthread_t t;
	MUST(!pthread_create(&t, NULL, leak_there, other) && !pthread_join(t, NULL));
	destroy(other);
}

static void twins(void) {
	rgba("a", 64, noise);
	texture(GL_TEXTURE_2D, "b");
	F(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, noise); // @twin
	buffer(GL_ARRAY_BUFFER, "again");
	F(glBufferData)(GL_ARRAY_BUFFER, 8192, NULL, GL_DYNAMIC_DRAW);
	for (int i = 0; i < 3; i++) F(glBufferSubData)(GL_ARRAY_BUFFER, 0, 4096, noise), swap(); // @again
}

// Each pair is given the same bytes, and is not known to hold them.
static void unlike(void) {
	static const unsigned char zeros[64 * 64 * 4];
	GLuint framebuffer;
	F(glGenFramebuffers)(1, &framebuffer);
	F(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
	for (int i = 0; i < 2; i++) {
		rgba("blank", 64, zeros);
		F(glFramebufferTexture2D)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, rgba("drawn", 64, noise + 1), 0);
		rgba("other mips", 64, noise + 2);
		F(glTexImage2D)(GL_TEXTURE_2D, 1, GL_RGBA, 32, 32, 0, GL_RGBA, GL_UNSIGNED_BYTE, noise + i);
		buffer(GL_ARRAY_BUFFER, "mapped");
		F(glBufferData)(GL_ARRAY_BUFFER, 4096, noise + 3, GL_STATIC_DRAW);
		*(char *)F(glMapBufferRange)(GL_ARRAY_BUFFER, 0, 1, GL_MAP_WRITE_BIT) = (char)i;
		F(glUnmapBuffer)(GL_ARRAY_BUFFER);
		for (int j = 0; j < 3; j++) F(glBufferSubData)(GL_ARRAY_BUFFER, 0, 64, noise);
		GLuint particles = buffer(GL_ARRAY_BUFFER, "fed back");
		F(glBufferData)(GL_ARRAY_BUFFER, 4096, noise + 4, GL_STATIC_DRAW);
		F(glBindBufferBase)(GL_TRANSFORM_FEEDBACK_BUFFER, 0, particles);
		GLuint counters = buffer(GL_ARRAY_BUFFER, "reset");
		F(glBufferData)(GL_ARRAY_BUFFER, 4096, noise + 5, GL_STATIC_DRAW);
		F(glBindBuffersBase)(GL_SHADER_STORAGE_BUFFER, 0, 1, &counters);
		F(glBufferSubData)(GL_ARRAY_BUFFER, 0, 4096, noise + 5);
	}
	F(glBindFramebuffer)(GL_FRAMEBUFFER, 0);
}

// Returns bytes that end where a page that may not be read begins, after another such.
static unsigned char *guarded(size_t size) {
	size_t page = (size_t)getpagesize(), room = (size + page - 1) / page * page;
	unsigned char *all = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	MUST(all != MAP_FAILED && !mprotect(all + page, room, PROT_READ | PROT_WRITE));
	return all + page + room - size;
}

// Lays noise out as the settings say. What lies before the first pixel cannot be read, and padding differs each time.
static void unpacked(const char *label, GLenum target, int alignment, int length, int skip, int height) {
	enum { W = 33, H = 20 };
	static int fill;
	size_t depth = target == GL_TEXTURE_3D ? 3 : 1, row = ((length ? length : W) * 3 + alignment - 1) / alignment * alignment;
	size_t image = row * (height ? height : H), size = (depth - 1) * image + (H - 1) * row + W * 3;
	unsigned char *first = memset(guarded(size), ++fill, size);
	for (size_t y = 0; y < depth * H; y++) memcpy(first + y / H * image + y % H * row, noise + y * W * 3, W * 3);
	GLenum names[] = {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_IMAGE_HEIGHT};
	int values[] = {alignment, length, skip, 100 * skip, skip, height};
	for (int i = 0; i < 6; i++) F(glPixelStorei)(names[i], values[i]);
	texture(target, label);
	first -= skip * 3 + 100 * skip * row;
	if (depth == 1)
		F(glTexImage2D)(target, 0, GL_RGB8, W, H, 0, GL_RGB, GL_UNSIGNED_BYTE, first);
	else
		F(glTexImage3D)(target, 0, GL_RGB8, W, H, depth, 0, GL_RGB, GL_UNSIGNED_BYTE, first - skip * image);
	MUST(!error());
}

static void unpack(void) {
	buffer(GL_PIXEL_UNPACK_BUFFER, "staging");
	F(glBufferData)(GL_PIXEL_UNPACK_BUFFER, 1 << 16, NULL, GL_STREAM_DRAW);
	rgba("from a buffer", 64, NULL);
	rgba("from an offset", 64, (void *)16);
	F(glBindBuffer)(GL_PIXEL_UNPACK_BUFFER, 0);
	for (int i = 0; i < 2; i++) {
		GLenum target = i ? GL_TEXTURE_3D : GL_TEXTURE_2D;
		unpacked(i ? "3 tight" : "2 tight", target, 1, 0, 0, 0);
		unpacked(i ? "3 aligned" : "2 aligned", target, 8, 0, 0, 0);
		unpacked(i ? "3 skipped" : "2 skipped", target, 4, 50, 5, 600);
	}
}

static void refused(void) {
	void *wild = guarded(0);
	rgba("small", 4, NULL);
	MUST(!error());
	F(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, -1, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, wild);
	MUST(error() == GL_INVALID_VALUE);
	F(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, 20000, 20000, 0, GL_RGBA, GL_UNSIGNED_BYTE, wild);
	MUST(error() == GL_INVALID_VALUE);
	F(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, 64, 64, 0, GL_RGBA, GL_UNSIGNED_SHORT_5_6_5, wild);
	MUST(error() == GL_INVALID_OPERATION);
	F(glTexImage2D)(GL_ARRAY_BUFFER, 0, GL_RGBA, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, wild);
	MUST(error() == GL_INVALID_ENUM);
	F(glTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, 64, 64, GL_RGBA, GL_UNSIGNED_BYTE, wild);
	MUST(error() == GL_INVALID_VALUE);
	F(glBindBuffer)(GL_ARRAY_BUFFER, 0);
	F(glBufferData)(GL_ARRAY_BUFFER, 1 << 30, wild, GL_STATIC_DRAW);
	MUST(error() == GL_INVALID_OPERATION);
	F(glDeleteTextures)(-1, wild);
	MUST(error() == GL_INVALID_VALUE);
	F(glObjectLabel)(GL_TEXTURE, 999, 5, wild);
	MUST(error() == GL_INVALID_VALUE);
	if (!es) F(glTexImage2D)(GL_PROXY_TEXTURE_2D, 0, GL_RGBA, 4096, 4096, 0, GL_RGBA, GL_UNSIGNED_BYTE, wild);

	// The first error waits through later calls and errors, and stays with its context.
	F(glEnable)(0);
	rgba("after an error", 4, NULL);
	F(glLineWidth)(-1);
	apart(), switch_contexts();
	MUST(!error());
	switch_contexts();
	MUST(error() == GL_INVALID_ENUM && !error());
}

static void complain(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const GLchar *text, const void *user) {
	if (type == GL_DEBUG_TYPE_ERROR) fprintf(stderr, "GL: %s\n", text), exit(1);
}

static void strict(void) {
	F(glEnable)(GL_DEBUG_OUTPUT);
	F(glEnable)(GL_DEBUG_OUTPUT_SYNCHRONOUS);
	F(glDebugMessageCallback)(complain, NULL);
}

static void clear_error(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const GLchar *text, const void *user) { error(); }

static void callback(void) {
	strict();
	F(glDebugMessageCallback)(clear_error, NULL);
	rgba("small", 4, NULL);
	F(glTexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, 64, 64, GL_RGBA, GL_UNSIGNED_BYTE, guarded(0));
	error();
}

static void print_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const GLchar *text, const void *ask) {
	if (type == GL_DEBUG_TYPE_ERROR) printf("%s %x\n", text, ask ? error() : 0);
}

static void chatty(void) {
	strict();
	F(glDebugMessageCallback)(print_message, NULL);
}

// Prints all that comes of targets that GLES lacks, and of a callback that asks for errors.
static void mistakes(void) {
	chatty();
	F(glCopyTexSubImage2D)(GL_TEXTURE_RECTANGLE, 0, 0, 0, 0, 0, 1, 1);
	F(glBufferSubData)(GL_QUERY_BUFFER, 0, 4, noise);
	F(glMapBufferRange)(GL_PARAMETER_BUFFER, 0, 4, GL_MAP_WRITE_BIT);
	printf("%x\n", error());
	F(glDebugMessageCallback)(print_message, "ask");
	F(glEnable)(0);
	rgba(NULL, -1, NULL);
	printf("%x\n", error());
}

// Mesa takes targets whose bindings it will not tell.
static void lenient(void) {
	for (GLenum *target = (GLenum[]){GL_TEXTURE_BUFFER, GL_DRAW_INDIRECT_BUFFER, GL_SHADER_STORAGE_BUFFER, GL_ATOMIC_COUNTER_BUFFER, 0}; *target; target++) {
		buffer(*target, NULL);
		F(glBufferData)(*target, 64, NULL, GL_STATIC_DRAW);
		F(glBufferSubData)(*target, 0, 4, noise);
		printf("%x\n", error());
	}
}

static GLuint created(GLenum target, const char *label) {
	GLuint name;
	F(glCreateTextures)(target, 1, &name);
	F(glObjectLabel)(GL_TEXTURE, name, -1, label);
	return name;
}

static void forms(void) {
	GLuint name, view;
	texture(GL_TEXTURE_CUBE_MAP, "faces");
	for (int i = 0; i < 6; i++) F(glTexImage2D)(GL_TEXTURE_CUBE_MAP_POSITIVE_X + i, 0, GL_RGBA8, 16, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	F(glTextureStorage2D)(created(GL_TEXTURE_CUBE_MAP, "created cube"), 2, GL_RGBA8, 16, 16);
	F(glTextureStorage2D)(texture(GL_TEXTURE_CUBE_MAP, "bound cube"), 1, GL_R8, 16, 16);
	F(glTextureStorage3D)(created(GL_TEXTURE_3D, "volume"), 2, GL_R8, 8, 8, 8);
	texture(GL_TEXTURE_2D_ARRAY, "array");
	F(glTexStorage3D)(GL_TEXTURE_2D_ARRAY, 2, GL_R8, 8, 8, 8);
	texture(GL_TEXTURE_2D_MULTISAMPLE, "samples");
	F(glTexImage2DMultisample)(GL_TEXTURE_2D_MULTISAMPLE, 4, GL_RGBA8, 8, 8, GL_TRUE);
	texture(GL_TEXTURE_2D, "bc1");
	F(glCompressedTexImage2DARB)(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 16, 16, 0, 128, guarded(128));
	texture(GL_TEXTURE_2D, "copy");
	F(glCopyTexImage2D)(GL_TEXTURE_2D, 0, GL_RGB, 1, 2, 10, 20, 0);
	F(glTextureImage2DEXT)(900, GL_TEXTURE_2D, 0, GL_LUMINANCE, 8, 4, 0, GL_LUMINANCE, GL_UNSIGNED_BYTE, noise);
	F(glActiveTexture)(GL_TEXTURE3);
	texture(GL_TEXTURE_1D, "unit");
	F(glActiveTexture)(GL_TEXTURE0);
	F(glMultiTexImage1DEXT)(GL_TEXTURE3, GL_TEXTURE_1D, 0, GL_RGBA16F, 32, 0, GL_RGBA, GL_FLOAT, noise);
	F(glTextureStorage2D)(name = created(GL_TEXTURE_2D, "viewed"), 1, GL_RGBA8, 32, 32);
	F(glGenTextures)(1, &view);
	F(glTextureView)(view, GL_TEXTURE_2D, name, GL_R32F, 0, 1, 0, 1);
	F(glDeleteTextures)(1, &name);
	F(glCreateBuffers)(1, &name);
	F(glNamedBufferStorage)(name, 5000, NULL, 0);
	F(glObjectLabel)(GL_BUFFER, name, 5, "named, and no more");
	buffer(GL_UNIFORM_BUFFER, "shrunk");
	F(glBufferDataARB)(GL_UNIFORM_BUFFER, 200, NULL, GL_STREAM_DRAW);
	F(glBufferData)(GL_UNIFORM_BUFFER, 100, NULL, GL_STREAM_DRAW);
	F(glCreateRenderbuffers)(1, &name);
	F(glNamedRenderbufferStorageMultisample)(name, 4, GL_DEPTH24_STENCIL8, 16, 16);
}

static void greedy(void) {
	buffer(GL_ARRAY_BUFFER, "fits");
	for (int i = 0; i < 2; i++) F(glBufferData)(GL_ARRAY_BUFFER, 48 << 20, NULL, GL_STATIC_DRAW);
	printf("%x", error());
	GLint width = -1;
	rgba("too much", 4096, NULL);
	F(glGetTexLevelParameteriv)(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
	GLenum first = error();
	printf(" %x %x %d", first, error(), width);
	F(glBufferData)(GL_ARRAY_BUFFER, 16, NULL, GL_STATIC_DRAW);
	F(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, 2048, 2048, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	printf(" %x\n", error());
}

static void meminfo(void) {
	GLint total = -1, left = -1, ati[4] = {-1};
	F(glGetIntegerv)(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX, &total);
	F(glGetIntegerv)(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX, &left);
	F(glGetIntegerv)(GL_TEXTURE_FREE_MEMORY_ATI, ati);
	printf("%d %d %d %x\n", total, left, ati[0], error());
}

int main(int argc, char **argv) {
	static const struct {
		const char *name;
		void (*play)(void);
	} steps[] = {
	    {"egl", open_egl},    {"gles", open_gles},      {"gles2", open_gles2},       {"glx", open_glx},     {"swap", swap},
	    {"doom", doom},       {"close", close_context}, {"release", release},        {"share", share},      {"apart", apart},
	    {"kill", killed},     {"terminate", terminate}, {"switch", switch_contexts}, {"tidy", tidy},        {"leak", leak},
	    {"thread", thread},   {"free", free_leaked},    {"twins", twins},            {"unlike", unlike},    {"unpack", unpack},
	    {"refused", refused}, {"strict", strict},       {"forms", forms},            {"greedy", greedy},    {"meminfo", meminfo},
	    {"callback", callback}, {"chatty", chatty},     {"mistakes", mistakes},      {"lenient", lenient},
	};
	for (size_t i = 0; i < sizeof noise; i++) noise[i] = (unsigned char)(random() >> 8);
	for (int i = 1; i < argc; i++) {
		size_t s = 0;
		for (; strcmp(steps[s].name, argv[i]); s++) MUST(s + 1 < sizeof steps / sizeof *steps);
		steps[s].play();
	}
	return 0;
}
