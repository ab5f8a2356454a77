// Plays the scene named on its command line over EGL, in OpenGL or, after "es", in GLES 3. It leaks all that it makes.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MUST(x) ((x) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #x), exit(1)))
#define EXT(name) ((__typeof__(&name))eglGetProcAddress(#name))

static EGLDisplay display;
static EGLSurface surface;
static bool es;
static unsigned char noise[1 << 18];

static void swap(void) { MUST(eglSwapBuffers(display, surface)); }

static GLuint texture(GLenum target, const char *label) {
	GLuint name;
	glGenTextures(1, &name);
	glBindTexture(target, name);
	if (label) glObjectLabel(GL_TEXTURE, name, -1, label);
	return name;
}

static GLuint rgba(const char *label, int level, int width, int height, const void *pixels) {
	GLuint name = texture(GL_TEXTURE_2D, label);
	glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
	return name;
}

static GLuint buffer(GLenum target, const char *label, int size, const void *data) {
	GLuint name;
	glGenBuffers(1, &name);
	glBindBuffer(target, name);
	if (label) glObjectLabel(GL_BUFFER, name, -1, label);
	glBufferData(target, size, data, GL_STATIC_DRAW);
	return name;
}

static GLuint renderbuffer(const char *label) {
	GLuint name;
	glGenRenderbuffers(1, &name);
	glBindRenderbuffer(GL_RENDERBUFFER, name);
	glObjectLabel(GL_RENDERBUFFER, name, -1, label);
	return name;
}

static GLuint limited(const char *label, int base, int last) {
	GLuint name = rgba(label, base, 64, 64, NULL);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, base);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, last);
	return name;
}

// Prints the bytes that the driver says the bound texture has.
static void print_levels(const char *label) {
	int bytes = 0;
	for (int level = 0, width, height; level < 12; level++) {
		glGetTexLevelParameteriv(GL_TEXTURE_2D, level, GL_TEXTURE_WIDTH, &width);
		glGetTexLevelParameteriv(GL_TEXTURE_2D, level, GL_TEXTURE_HEIGHT, &height);
		bytes += 4 * width * height;
	}
	printf("%s %d\n", label, bytes);
}

static void levels(void) {
	limited("one", 0, 0), glGenerateMipmap(GL_TEXTURE_2D), print_levels("one");
	limited("three", 0, 2), glGenerateMipmap(GL_TEXTURE_2D), print_levels("three");
	limited("all", 0, 1000), glGenerateMipmap(GL_TEXTURE_2D), print_levels("all");
	limited("based", 2, 3);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 16, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	glGenerateMipmap(GL_TEXTURE_2D), print_levels("based");
	if (es) return;
	glGenerateTextureMipmap(limited("named", 0, 1)), print_levels("named");
	EXT(glGenerateTextureMipmapEXT)(limited("ext", 1, 2), GL_TEXTURE_2D), print_levels("ext");
	glActiveTexture(GL_TEXTURE2);
	limited("unit", 0, 3);
	glActiveTexture(GL_TEXTURE0);
	EXT(glGenerateMultiTexMipmapEXT)(GL_TEXTURE2, GL_TEXTURE_2D);
	glActiveTexture(GL_TEXTURE2), print_levels("unit");
}

static void print_samples(const char *label, bool of_texture) {
	int samples;
	if (of_texture)
		glGetTexLevelParameteriv(GL_TEXTURE_2D_MULTISAMPLE, 0, GL_TEXTURE_SAMPLES, &samples);
	else
		glGetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_SAMPLES, &samples);
	printf("%s %d\n", label, 32 * 32 * 4 * (samples ? samples : 1));
}

static void samples(void) {
	renderbuffer("two"), glRenderbufferStorageMultisample(GL_RENDERBUFFER, 2, GL_RGBA8, 32, 32), print_samples("two", false);
	renderbuffer("one"), glRenderbufferStorageMultisample(GL_RENDERBUFFER, 1, GL_RGBA8, 32, 32), print_samples("one", false);
	renderbuffer("none"), glRenderbufferStorageMultisample(GL_RENDERBUFFER, 0, GL_RGBA8, 32, 32), print_samples("none", false);
	texture(GL_TEXTURE_2D_MULTISAMPLE, "storage");
	glTexStorage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, 3, GL_RGBA8, 32, 32, GL_TRUE), print_samples("storage", true);
	if (es) return;
	texture(GL_TEXTURE_2D_MULTISAMPLE, "image");
	glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, 2, GL_RGBA8, 32, 32, GL_TRUE), print_samples("image", true);
	glTextureStorage2DMultisample(texture(GL_TEXTURE_2D_MULTISAMPLE, "direct"), 2, GL_RGBA8, 32, 32, GL_TRUE), print_samples("direct", true);
	glNamedRenderbufferStorageMultisample(renderbuffer("named"), 2, GL_RGBA8, 32, 32), print_samples("named", false);
	EXT(glNamedRenderbufferStorageMultisampleEXT)(renderbuffer("ext"), 2, GL_RGBA8, 32, 32), print_samples("ext", false);
}

// The first fits in 5 MiB, and would not with all its levels. The second would if it had only the samples that it asks for.
static void tight(void) {
	rgba("flat", 0, 1024, 1024, NULL);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
	glGenerateMipmap(GL_TEXTURE_2D);
	printf("%x", glGetError());
	renderbuffer("rounded");
	glRenderbufferStorageMultisample(GL_RENDERBUFFER, 2, GL_RGBA8, 256, 384);
	printf(" %x\n", glGetError());
}

static void invalidate(void) {
	for (int how = 0; how < 3; how++) {
		GLuint name = rgba(how ? "invalidated" : "texture", 0, 32, 32, noise + how);
		if (how == 1) glInvalidateTexImage(name, 0);
		if (how == 2) glInvalidateTexSubImage(name, 0, 8, 8, 0, 4, 4, 1);
		glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 32, 32, GL_RGBA, GL_UNSIGNED_BYTE, noise + how);
		name = buffer(GL_ARRAY_BUFFER, how ? "invalidated" : "buffer", 2048, noise + how);
		if (how == 1) glInvalidateBufferData(name);
		if (how == 2) glInvalidateBufferSubData(name, 16, 16);
		glBufferSubData(GL_ARRAY_BUFFER, 0, 2048, noise + how);
	}
}

static void use_program(void) {
	const char *sources[] = {"#version 100\nattribute vec4 p; void main() { gl_Position = p; }", "#version 100\nvoid main() { gl_FragColor = vec4(1); }"};
	GLuint program = glCreateProgram();
	for (int i = 0; i < 2; i++) {
		GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
		glShaderSource(shader, 1, &sources[i], NULL);
		glCompileShader(shader);
		glAttachShader(program, shader);
	}
	glLinkProgram(program);
	glUseProgram(program);
}

static GLuint mesh(const char *vertices, const char *indices) {
	GLuint array;
	glGenVertexArrays(1, &array);
	glBindVertexArray(array);
	buffer(GL_ARRAY_BUFFER, vertices, 48, (float[12]){0, 0, 0, 1, 0.1f, 0, 0, 1, 0, 0.1f, 0, 1});
	buffer(GL_ELEMENT_ARRAY_BUFFER, indices, 3, (char[]){0, 1, 2});
	glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
	glEnableVertexAttribArray(0);
	return array;
}

static void draw(void) { glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, NULL); }

// Six frames. The run is at its fullest in the first.
static void lives(void) {
	use_program();
	GLuint intro = mesh("intro vertices", "intro indices"), level = mesh("level vertices", "level indices"), framebuffer;
	rgba("unused", 0, 8, 8, NULL);
	GLuint logo = rgba("logo", 0, 8, 8, NULL), shadow = rgba("shadow", 0, 8, 8, NULL), depth = renderbuffer("depth");
	glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT16, 8, 8);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, shadow, 0);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
	glActiveTexture(GL_TEXTURE1);
	rgba("bound once", 0, 8, 8, NULL);
	glActiveTexture(GL_TEXTURE0);
	glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer(GL_COPY_WRITE_BUFFER, "camera", 64, NULL));
	glDeleteBuffers(1, (GLuint[]){buffer(GL_ARRAY_BUFFER, "scratch", 1 << 20, NULL)});
	for (int frame = 1; frame <= 6; frame++) {
		glBindFramebuffer(GL_FRAMEBUFFER, frame <= 4 ? framebuffer : 0);
		glBindVertexArray(frame <= 2 ? intro : level);
		if (frame == 5) rgba("late", 0, 32, 32, NULL);
		if (frame < 5) glBindTexture(GL_TEXTURE_2D, frame <= 3 ? logo : 0);
		draw();
		swap();
	}
}

// Red above and blue below, in several forms.
static void pictures(void) {
	enum { SIDE = 200 };
	static unsigned char rgb[SIDE][SIDE + 8][3], bgra[SIDE][SIDE][4], bc1[SIDE / 4][SIDE / 4][8];
	for (int y = 0; y < SIDE; y++) {
		for (int x = 0; x < SIDE; x++) {
			bool red = y < SIDE / 2;
			rgb[y][x + 8][red ? 0 : 2] = bgra[y][x][red ? 2 : 0] = bgra[y][x][3] = 255;
			bc1[y / 4][x / 4][red] = red ? 0xF8 : 0x1F;
		}
	}
	texture(GL_TEXTURE_2D, "bc1");
	glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, SIDE, SIDE, 0, sizeof bc1, bc1);
	rgba("atlas", 0, 2 * SIDE, SIDE, NULL);
	glTexSubImage2D(GL_TEXTURE_2D, 0, SIDE, 0, SIDE, SIDE, GL_BGRA, GL_UNSIGNED_BYTE, bgra);
	rgba("blank", 0, SIDE, SIDE, NULL);
	glPixelStorei(GL_UNPACK_ROW_LENGTH, SIDE + 8);
	glPixelStorei(GL_UNPACK_SKIP_PIXELS, 8);
	texture(GL_TEXTURE_2D, "rows");
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, SIDE, SIDE, 0, GL_RGB, GL_UNSIGNED_BYTE, rgb);
}

// 100,000 objects, each with content of its own and drawn with. Half are then deleted.
static void crowd(void) {
	enum { PAIRS = 50000 };
	static GLuint textures[PAIRS];
	use_program();
	mesh(NULL, NULL);
	for (int i = 0; i < PAIRS; i++) {
		textures[i] = rgba(NULL, 0, 16, 16, noise + i);
		buffer(GL_ARRAY_BUFFER, NULL, 1024, noise + PAIRS + i);
		if (i % 100 == 99) draw(), swap();
	}
	glDeleteTextures(PAIRS, textures);
}

static double micros(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

// Each frame has 2,000 draws of a few pixels, each with its own vertex array and texture. It prints the microseconds of the
// best such frame, and of the best in which every call repeats the last and draws nothing, so that the driver has no work.
static void draws(void) {
	enum { THINGS = 2000 };
	static GLuint arrays[THINGS], textures[THINGS];
	double best[2] = {1e9, 1e9};
	use_program();
	for (int i = 0; i < THINGS; i++) arrays[i] = mesh(NULL, NULL), textures[i] = rgba(NULL, 0, 4, 4, noise + i);
	for (int frame = 0; frame < 400; frame++) {
		int idle = frame % 2;
		double start = micros();
		for (int i = 0; i < THINGS; i++) {
			glBindVertexArray(arrays[idle ? 0 : i]);
			glBindTexture(GL_TEXTURE_2D, textures[idle ? 0 : i]);
			glDrawElements(GL_TRIANGLES, idle ? 0 : 3, GL_UNSIGNED_BYTE, NULL);
		}
		glFinish();
		swap();
		double took = micros() - start;
		if (took < best[idle]) best[idle] = took;
	}
	printf("%f %f\n", best[0], best[1]);
}

// It fetches 64 KiB, 16 KiB and 1 KiB of a texture, 4 KiB of a buffer, and 768 bytes of the window.
static void fetch(void) {
	static unsigned char into[1 << 16];
	GLuint picture = rgba("picture", 0, 128, 128, noise);
	glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, into);
	EXT(glGetTextureImage)(picture, 0, GL_RED, GL_UNSIGNED_BYTE, sizeof into, into);
	EXT(glGetTextureSubImage)(picture, 0, 8, 8, 0, 16, 16, 1, GL_RGBA, GL_UNSIGNED_BYTE, sizeof into, into);
	buffer(GL_ARRAY_BUFFER, "mesh", 8192, noise);
	glGetBufferSubData(GL_ARRAY_BUFFER, 100, 4096, into);
	glGetBufferSubData(GL_ARRAY_BUFFER, 8000, 4096, into);
	MUST(glGetError() == GL_INVALID_VALUE);
	glReadPixels(0, 0, 16, 16, GL_RGB, GL_UNSIGNED_BYTE, into);
}

int main(int argc, char **argv) {
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {{"levels", levels}, {"samples", samples},   {"tight", tight}, {"invalidate", invalidate},
	              {"lives", lives},   {"pictures", pictures}, {"crowd", crowd}, {"draws", draws}, {"fetch", fetch}};
	MUST(argc > 1);
	es = strcmp(argv[1], "es") == 0;
	for (size_t i = 0; i < sizeof noise; i++) noise[i] = (unsigned char)(random() >> 8);
	EGLint n, wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT | EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8, EGL_NONE};
	EGLConfig config;
	display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	MUST(eglInitialize(display, NULL, NULL) && eglBindAPI(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
	MUST(eglChooseConfig(display, wanted, &config, 1, &n) && n);
	surface = eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, 64, EGL_HEIGHT, 64, EGL_NONE});
	EGLContext context = eglCreateContext(display, config, NULL, (EGLint[]){es ? EGL_CONTEXT_CLIENT_VERSION : EGL_NONE, 3, EGL_NONE});
	MUST(eglMakeCurrent(display, surface, surface, context));
	size_t s = 0;
	for (; strcmp(scenes[s].name, argv[argc - 1]); s++) MUST(s + 1 < sizeof scenes / sizeof *scenes);
	scenes[s].play();
	MUST(!glGetError() && eglMakeCurrent(display, NULL, NULL, NULL) && eglDestroyContext(display, context));
	return 0;
}
