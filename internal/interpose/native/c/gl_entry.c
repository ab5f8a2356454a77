// The hooks, and the dispatcher that they all lead to.
//
// An entry pairs a function with the address to pass it to. The first are the exports. The rest are handed out for
// look-ups, one for each address, since a process may hold two implementations of GL, or an overlay in front of one.
#include "gl.h"

#ifdef RM_GL
#include <stdlib.h>
#include <string.h>

#include "ebiten.h"

enum { GL_UNIFORM_BUFFER = 0x8A11 };

#define AT(letters, c) ((letters "----")[0] == c ? 0 : (letters "----")[1] == c ? 1 : (letters "----")[2] == c ? 2 : (letters "----")[3] == c ? 3 : 4)
#define HAS(letters, c) (AT(letters, c) < 4)
#define SOLE(letters) \
	(HAS(letters, 'u') + HAS(letters, 'n') + HAS(letters, 'o') > 1 ? SOLE_NONE : HAS(letters, 'n') ? SOLE_NAME : HAS(letters, 'o') ? SOLE_OWNER : SOLE_UNIT)
#define SOLE_AT(letters) (HAS(letters, 'n') ? AT(letters, 'n') : HAS(letters, 'o') ? AT(letters, 'o') : AT(letters, 'u'))
#define BRIEF(op, letters) \
	(op > OP_BINDS && op < OP_READ && op != OP_BIND_IMAGE && op != OP_POINTER && op != OP_ATTACH_TEXTURE && \
	 sizeof letters - 1 <= 6 && AT(letters, 'c') == 4)

static const struct rm_gl_function functions[] = {
#define CALL(name, op, letters) \
	{#name, letters, OP_##op, sizeof letters - 1, AT(letters, 't'), AT(letters, 'u'), AT(letters, 'n'), AT(letters, 'o'), \
	 SOLE_AT(letters), SOLE(letters), BRIEF(OP_##op, letters)},
#include "gl_calls.h"
#undef CALL
};

#define SPARE_ENTRIES 4096
#define QUOTED(x) #x
#define TEXT(x) QUOTED(x)

enum { EXPORTS = sizeof functions / sizeof *functions, ENTRIES = EXPORTS + SPARE_ENTRIES };
_Static_assert((int)EXPORTS <= RM_GL_MOST_EXPORTS, "too many exports");

static struct entry {
	const struct rm_gl_function *function; // set before real, and not for an export
	void *_Atomic real;
} entries[ENTRIES];
static _Atomic unsigned entries_used = EXPORTS;

// A stub loads its number. Then the arguments that came in registers are stored, and rm_gl_enter is called.
#ifdef __x86_64__
enum { REGISTER_ARGS = 6 };
#define STUB "endbr64\n movl $.Lentry, %eax\n jmp .Lgather\n"
#define GATHER \
	"subq $56, %rsp\n .cfi_adjust_cfa_offset 56\n" \
	"movq %rdi, (%rsp)\n movq %rsi, 8(%rsp)\n movq %rdx, 16(%rsp)\n movq %rcx, 24(%rsp)\n movq %r8, 32(%rsp)\n movq %r9, 40(%rsp)\n" \
	"movl %eax, %edi\n movq %rsp, %rsi\n leaq 64(%rsp), %rdx\n movq 56(%rsp), %rcx\n call rm_gl_enter\n" \
	"addq $56, %rsp\n .cfi_adjust_cfa_offset -56\n ret\n"
#else
enum { REGISTER_ARGS = 8 };
#define STUB "hint 34\n mov w9, .Lentry\n b .Lgather\n"
#define GATHER \
	"stp x29, x30, [sp, -80]!\n .cfi_def_cfa_offset 80\n .cfi_offset 29, -80\n .cfi_offset 30, -72\n mov x29, sp\n" \
	"stp x0, x1, [sp, 16]\n stp x2, x3, [sp, 32]\n stp x4, x5, [sp, 48]\n stp x6, x7, [sp, 64]\n" \
	"mov w0, w9\n add x1, sp, 16\n add x2, sp, 80\n mov x3, x30\n bl rm_gl_enter\n" \
	"ldp x29, x30, [sp], 80\n .cfi_restore 29\n .cfi_restore 30\n .cfi_def_cfa_offset 0\n ret\n"
#endif
#define NEXT_STUB STUB ".balign 16\n .set .Lentry, .Lentry + 1\n"

// An export has a pointer's size, or ld.so would warn where gl_variables.c has work.
__asm__(".pushsection .text\n .balign 16\n .globl rm_gl_stubs\n .hidden rm_gl_stubs\n rm_gl_stubs:\n .cfi_startproc\n .set .Lentry, 0\n"
#define CALL(name, op, letters) ".globl " #name "\n .type " #name ", %function\n .size " #name ", 8\n" #name ":\n" NEXT_STUB
#include "gl_calls.h"
#undef CALL
        ".rept " TEXT(SPARE_ENTRIES) "\n" NEXT_STUB ".endr\n .Lgather:\n" GATHER ".cfi_endproc\n .popsection\n");

extern char rm_gl_stubs[] __attribute__((visibility("hidden")));

bool rm_gl_is_hook(const void *address) { return (uintptr_t)address - (uintptr_t)rm_gl_stubs < ENTRIES * RM_GL_STUB_BYTES; }

static int by_name(const void *name, const void *function) { return strcmp(name, ((const struct rm_gl_function *)function)->name); }

const struct rm_gl_function *rm_gl_function(const char *name) { return bsearch(name, functions, EXPORTS, sizeof *functions, by_name); }

const void *rm_gl_export(const char *name) {
	const struct rm_gl_function *function = name[0] == 'g' || name[0] == 'e' ? rm_gl_function(name) : NULL;
	return function ? rm_gl_stubs + (function - functions) * RM_GL_STUB_BYTES : NULL;
}

void *rm_gl_hook(const struct rm_gl_function *function, void *real) {
	if (!real || rm_gl_is_hook(real)) return real;
	unsigned i = EXPORTS, used = entries_used;
	for (; i < used && i < ENTRIES; i++)
		if (entries[i].real == real && entries[i].function == function) return rm_gl_stubs + i * RM_GL_STUB_BYTES;
	if (used >= ENTRIES || (i = entries_used++) >= ENTRIES) return real;
	entries[i].function = function;
	entries[i].real = real;
	return rm_gl_stubs + i * RM_GL_STUB_BYTES;
}

// In both calling conventions a function ignores arguments past its own.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
uint64_t rm_gl_pass(const struct rm_gl_call *call) {
	typedef uint64_t w;
	const w *a = call->args;
	w (*real)(w, w, w, w, w, w, w, w, w, w, w, w, w, w, w) = call->real;
	return real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13], a[14]);
}

bool rm_gl_send(const struct rm_gl_call *call, unsigned flags, const char *text, size_t text_len) {
	return rm_send(call->function->name, flags, text, text_len, call->words, W_DATA);
}

static void sort_arguments(struct rm_gl_call *call) {
	RM_TIMED;
	static const uint8_t word_of[128] = {
	    ['t'] = W_TARGET, ['n'] = W_NAME,  ['o'] = W_OTHER, ['l'] = W_LEVEL, ['i'] = W_INTERNAL, ['w'] = W_WIDTH,   ['h'] = W_HEIGHT,
	    ['d'] = W_DEPTH,  ['x'] = W_X,     ['y'] = W_Y,     ['z'] = W_Z,     ['f'] = W_FORMAT,   ['k'] = W_TYPE,    ['s'] = W_SAMPLES,
	    ['c'] = W_SIZE,   ['g'] = W_FLAGS, ['p'] = W_DATA,  ['u'] = W_UNIT,  ['-'] = W_IGNORED,
	};
	uint64_t *words = call->words;
	words[W_OP] = call->function->op;
	words[W_WIDTH] = words[W_HEIGHT] = words[W_DEPTH] = 1;
	const uint64_t *arg = call->args;
	for (const char *letter = call->function->letters; *letter; letter++, arg++)
		words[word_of[*letter | ' ']] = *letter >= 'a' ? (uint64_t)(int32_t)*arg : *arg;
}

static void send_read(struct rm_gl_call *call) {
	RM_TIMED;
	sort_arguments(call);
	rm_gl_note_fetch(call);
	call->words[W_OP] = OP_GET_TEXTURE;
	call->words[W_DONE] = rm_gl_current() != NULL;
	rm_gl_send(call, 0, NULL, 0);
}

static uint64_t get_proc(const struct rm_gl_call *call, const void *caller) {
	void *found = (void *)rm_gl_pass(call);
	RM_TIMED;
	const struct rm_gl_function *function = found && call->args[0] ? rm_gl_function((const char *)call->args[0]) : NULL;
	return (uintptr_t)(function && !rm_gl_in_driver(caller) ? rm_gl_hook(function, found) : found);
}

__attribute__((noinline)) static uint64_t dispatch(unsigned number, const uint64_t *registers, const uint64_t *stack, const void *caller) {
	struct entry *entry = &entries[number];
	struct rm_gl_call call = {.real = entry->real};
	call.function = number < EXPORTS ? &functions[number] : entry->function;
	if (!call.real) entry->real = call.real = rm_gl_behind(call.function->name);
	if (!call.real) return 0;
	for (int i = 0; i < call.function->count; i++) call.args[i] = i < REGISTER_ARGS ? registers[i] : stack[i - REGISTER_ARGS];

	enum rm_gl_op op = call.function->op;
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
	if (op == OP_GET_PROC || op == OP_CREATE) rm_gl_rebind_variables();
	if (op == OP_GET_PROC) return get_proc(&call, caller);
	if (frame < rm_gl_thread.outer_frame) return op == OP_GET_ERROR ? rm_gl_get_error(&call, true, caller) : rm_gl_pass(&call);

	uint64_t result = 0;
	rm_gl_thread.outer_frame = frame;
	if (op == OP_GET_ERROR) {
		result = rm_gl_get_error(&call, false, caller);
	} else if (op == OP_GET_INTEGERS || op == OP_GET_INTEGERS64) {
		rm_gl_get_integers(&call);
	} else if (op == OP_QUERY_RENDERER) {
		result = rm_gl_query_renderer(&call);
	} else if (op > OP_BINDS) {
		rm_gl_note_bind(call.function, registers);
		if (op == OP_READ) send_read(&call);
		result = rm_gl_pass(&call);
	} else {
		rm_gl_send_binds();
		rm_send_ebiten();
		sort_arguments(&call);
		result = op <= OP_SWAP ? rm_gl_context_call(&call) : rm_gl_object_call(&call);
	}
	rm_gl_thread.outer_frame = 0;
	return result;
}

// Returns this thread's struct, or null if that would take a call to find. The variables of a preloaded library lie
// below the thread's pointer, at the offset that their TLS descriptor holds; else it holds an address.
// The model initial-exec would do the same, but the Vulkan loader could then not open the library.
static inline struct rm_gl_thread *quick_thread(void) {
#ifdef __x86_64__
	const intptr_t *descriptor;
	char *pointer;
	__asm__("leaq rm_gl_thread@TLSDESC(%%rip), %0\n movq %%fs:0, %1" : "=a"(descriptor), "=r"(pointer));
	return descriptor[1] < 0 ? (struct rm_gl_thread *)(pointer + descriptor[1]) : NULL;
#else
	return &rm_gl_thread;
#endif
}

// Most binds and draws take a short way, which has no clock even with RM_TIMING, as that would take longer than it does.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
__attribute__((used)) uint64_t rm_gl_enter(unsigned number, const uint64_t *a, const uint64_t *stack, const void *caller) {
	typedef uint64_t w;
	w (*real)(w, w, w, w, w, w) = entries[number].real;
	const struct rm_gl_function *function = number < EXPORTS ? &functions[number] : entries[number].function;
	if (!real || !function->brief || (function->op == OP_BIND_INDEXED && (uint32_t)a[0] != GL_UNIFORM_BUFFER)) return dispatch(number, a, stack, caller);
	struct rm_gl_thread *thread = quick_thread();
	if (!thread || thread->outer_frame || rm_gl_batch_full(thread)) return dispatch(number, a, stack, caller);
	rm_gl_add_bind(thread, function, a, function->sole);
	return real(a[0], a[1], a[2], a[3], a[4], a[5]);
}
#endif
