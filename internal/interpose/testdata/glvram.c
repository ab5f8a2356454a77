// Prints the GPU's size in MiB by both forms of GLX_MESA_query_renderer, and then another of its figures.
#include <GL/glx.h>
#include <stdio.h>

#define FIND(name) glXGetProcAddressARB((const GLubyte *)#name)

int main(void) {
	unsigned before = 0, current = 0, vendor = 9;
	int n;
	Display *display = XOpenDisplay(NULL);
	GLXFBConfig *configs = glXChooseFBConfig(display, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &n);
	((PFNGLXQUERYRENDERERINTEGERMESAPROC)FIND(glXQueryRendererIntegerMESA))(display, 0, 0, GLX_RENDERER_VIDEO_MEMORY_MESA, &before);
	GLXPbuffer pbuffer = glXCreatePbuffer(display, *configs, (int[]){GLX_PBUFFER_WIDTH, 16, GLX_PBUFFER_HEIGHT, 16, None});
	glXMakeContextCurrent(display, pbuffer, pbuffer, glXCreateNewContext(display, *configs, GLX_RGBA_TYPE, NULL, True));
	PFNGLXQUERYCURRENTRENDERERINTEGERMESAPROC query = (PFNGLXQUERYCURRENTRENDERERINTEGERMESAPROC)FIND(glXQueryCurrentRendererIntegerMESA);
	query(GLX_RENDERER_VIDEO_MEMORY_MESA, &current);
	query(GLX_RENDERER_VENDOR_ID_MESA, &vendor);
	printf("%u %u %x\n", before, current, vendor);
}
