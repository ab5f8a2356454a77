// What the cases share. Each gets a device and a manager, and must leave that with no leak.
#define _POSIX_C_SOURCE 200809L
#include <resmgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define setenv(name, value, replace) _putenv_s(name, value)
#endif

#define CHECK(truth) ((truth) ? (void)0 : (fprintf(stderr, "%s:%d: %s; the last error is: %s\n", __FILE__, __LINE__, #truth, resmgr_last_error()), exit(1)))
#define OK(call) CHECK((call) == RESMGR_OK)
#define FAILS(call, code, words) (CHECK((call) == RESMGR_ERROR_##code), CHECK(strstr(resmgr_last_error(), words)))

// NEW points to a struct that has its size, and BLANK declares one to be filled.
#define NEW(type, ...) (&(resmgr_##type){.struct_size = sizeof(resmgr_##type), __VA_ARGS__})
#define BLANK(type, name) resmgr_##type name = {.struct_size = sizeof name}

#define MiB ((uint64_t)1 << 20)

extern resmgr_device device;
extern resmgr_manager m;
extern uint64_t api;

// The findings of the managers that restart makes.
extern char findings[1 << 14];
void keep_findings(void *user, const char *text);

// Closes m, and starts another.
void restart(resmgr_options *options);

void fill(void *bytes, size_t size, unsigned seed);
resmgr_buffer buffer_of(uint64_t size);
resmgr_texture texture_of(uint32_t side);

// Returns a path in the folder that a variable names, until the next call.
const char *path_in(const char *variable, const char *name);

void nap(void);
