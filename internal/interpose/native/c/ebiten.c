// Four of Ebitengine's functions get a jump in place of their prologue. It leads to a detour that does what the prologue
// did, notes the first arguments and the stack, and jumps back. Package ebitenwatch reads the notes.
//
// Go's runtime never has a detour's address on a stack, since a detour calls nothing, and leaves the growth of the stack
// to the function's own code. It can meet one only in a signal: it then does not preempt, and profiles it as foreign code.
// A detour takes no lock, waits for nothing, and reads only the goroutine's bounds and the stack between them.
#define _GNU_SOURCE
#include "ebiten.h"

#include "gl.h"

#if defined(RM_GL) && defined(__x86_64__)
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gofunc.h"
#include "ring.h"
#include "stack.h"

// A note's kind is the index of its function here. The kinds after those say why no more will come.
#define EBITEN "github.com/hajimehoshi/ebiten/v2"
static const char *const names[] = {
    EBITEN ".newImage",
    EBITEN "/internal/atlas.(*Image).allocate",
    EBITEN "/internal/packing.(*Page).Alloc",
    EBITEN "/internal/graphicscommand.NewImage",
};
enum { FUNCTIONS = sizeof names / sizeof *names, UNKNOWN_CODE = FUNCTIONS, READ_ONLY_CODE, TOO_MANY_NOTES };

#define NOTES 65536
#define NOTE_BYTES 256
#define QUOTED(x) #x
#define TEXT(x) QUOTED(x)

struct note {
	_Atomic uint64_t number; // counts from 1, and is written last
	uint64_t words[31];      // the kind, four arguments, and return addresses; a zero ends those early
};
_Static_assert(sizeof(struct note) == NOTE_BYTES, "the detours count on it");

// The detours know the offsets in these two.
__attribute__((used)) struct {
	struct note *notes;
	_Atomic uint64_t taken, sent; // how many ever
	_Atomic uint64_t stopped;     // a kind that says why, or 0
} rm_ebiten_queue;

__attribute__((used)) struct {
	const uint8_t *body, *grow; // where its function goes on if the stack has room, and if not
} rm_ebiten_exits[FUNCTIONS];

// A detour has two entries: for a prologue that compares the stack's guard with rsp, and 16 bytes on for one that compares
// it with r12. The goroutine is in r14. Go keeps nothing in r12, r13 or the flags across a call, and leaves 800 bytes
// below a stack that passes the check.
enum { DETOUR_BYTES = 64, SECOND_ENTRY = 16 };
__asm__(".pushsection .text\n .balign 64\n .globl rm_ebiten_detours\n .hidden rm_ebiten_detours\n rm_ebiten_detours:\n"
        ".irp kind, 0, 1, 2, 3\n"
        "endbr64\n movq %rsp, %r12\n .balign 16\n"
        "endbr64\n cmpq 16(%r14), %r12\n ja 1f\n jmp *rm_ebiten_exits+16*\\kind+8(%rip)\n"
        "1: pushq %rbp\n movq %rsp, %rbp\n pushq rm_ebiten_exits+16*\\kind(%rip)\n movl $\\kind, %r13d\n jmp .Lnote\n .balign 64\n"
        ".endr\n"
        ".Lnote: pushq %rax\n pushq %rbx\n pushq %rcx\n"
        // Take a note, at r12, unless the queue is full.
        "cmpq $0, rm_ebiten_queue+24(%rip)\n jne .Lleave\n"
        "movl $1, %r12d\n lock xaddq %r12, rm_ebiten_queue+8(%rip)\n pushq %r12\n"
        "subq rm_ebiten_queue+16(%rip), %r12\n cmpq $" TEXT(NOTES) ", %r12\n jae .Lfull\n"
        "movq (%rsp), %r12\n andl $" TEXT(NOTES) "-1, %r12d\n imulq $" TEXT(NOTE_BYTES) ", %r12\n addq rm_ebiten_queue(%rip), %r12\n"
        "movq %r13, 8(%r12)\n movq %rax, 16(%r12)\n movq %rbx, 24(%r12)\n movq %rcx, 32(%r12)\n movq %rdi, 40(%r12)\n"
        // Follow the frames, in rax, while they lie between rsp and the stack's top, less a frame, in rbx.
        "movq %rbp, %rax\n movq 8(%r14), %rbx\n subq $16, %rbx\n movl $48, %ecx\n"
        ".Lframe: movq $0, (%r12,%rcx)\n cmpq %rsp, %rax\n jb .Ldone\n cmpq %rbx, %rax\n ja .Ldone\n"
        "movq 8(%rax), %r13\n movq %r13, (%r12,%rcx)\n movq (%rax), %rax\n addl $8, %ecx\n cmpl $" TEXT(NOTE_BYTES) ", %ecx\n jb .Lframe\n"
        ".Ldone: popq %rax\n incq %rax\n movq %rax, (%r12)\n jmp .Lleave\n"
        ".Lfull: popq %rax\n movq $6, rm_ebiten_queue+24(%rip)\n"
        ".Lleave: popq %rcx\n popq %rbx\n popq %rax\n popq %r12\n jmp *%r12\n"
        ".popsection\n");
_Static_assert(FUNCTIONS == 4 && TOO_MANY_NOTES == 6, "the detours count on it");

extern const char rm_ebiten_detours[] __attribute__((visibility("hidden")));

// The part of a prologue that is replaced, as Go writes it from 1.21 on, and the jump that replaces it.
struct __attribute__((packed)) prologue {
	uint8_t compare[4], jump_if_no_room[2];
	int32_t distance;
	uint8_t open_frame[4];
};

struct __attribute__((packed)) jump {
	uint8_t through_next_word[6];
	const void *to;
};
_Static_assert(sizeof(struct jump) == sizeof(struct prologue), "no instruction may be cut");

// Returns where a function is to get its jump, or null if its prologue is not known.
static uint8_t *plan(int kind, struct rm_go_function f, struct jump *jump) {
	struct prologue p;
	if (f.size < 8 + sizeof p) return NULL;
	// A frame of more than 128 bytes begins with leaq -N(%rsp), %r12.
	size_t lead = !memcmp(f.code, "\x4c\x8d\x64\x24", 4) ? 5 : !memcmp(f.code, "\x4c\x8d\xa4\x24", 4) ? 8 : 0;
	memcpy(&p, f.code + lead, sizeof p);
	size_t body = lead + sizeof p, grow = lead + offsetof(struct prologue, open_frame) + (size_t)p.distance;
	if (memcmp(p.compare, lead ? "\x4d\x3b\x66\x10" : "\x49\x3b\x66\x10", 4) || memcmp(p.jump_if_no_room, "\x0f\x86", 2) ||
	    memcmp(p.open_frame, "\x55\x48\x89\xe5", 4) || grow < body || grow >= f.size)
		return NULL;
	rm_ebiten_exits[kind].body = f.code + body;
	rm_ebiten_exits[kind].grow = f.code + grow;
	*jump = (struct jump){{0xff, 0x25}, rm_ebiten_detours + kind * DETOUR_BYTES + (lead ? SECOND_ENTRY : 0)};
	return f.code + lead;
}

static bool has_one_thread(void) {
	struct stat tasks;
	return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

// Changes all of the functions or none, and returns 0 or why not.
static uint64_t divert(const struct rm_go_function *functions) {
	struct jump jumps[FUNCTIONS];
	uint8_t *places[FUNCTIONS];
	uintptr_t low = UINTPTR_MAX, high = 0;
	for (int i = 0; i < FUNCTIONS; i++) {
		if (!(places[i] = plan(i, functions[i], &jumps[i]))) return UNKNOWN_CODE;
		if ((uintptr_t)places[i] < low) low = (uintptr_t)places[i];
		if ((uintptr_t)places[i] > high) high = (uintptr_t)places[i];
	}
	// Go's runtime has threads from its start, as when the Vulkan loader opens this library. One may be in a prologue.
	if (!has_one_thread()) return READ_ONLY_CODE;
	rm_ebiten_queue.notes = mmap(NULL, NOTES * NOTE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (rm_ebiten_queue.notes == MAP_FAILED) return TOO_MANY_NOTES;
	low &= -(uintptr_t)getpagesize(), high += sizeof *jumps;
	// The code stays executable throughout, so that a refusal of either call leaves a program that runs.
	if (mprotect((void *)low, high - low, PROT_READ | PROT_WRITE | PROT_EXEC)) return READ_ONLY_CODE;
	for (int i = 0; i < FUNCTIONS; i++) memcpy(places[i], &jumps[i], sizeof *jumps);
	mprotect((void *)low, high - low, PROT_READ | PROT_EXEC);
	return 0;
}

__attribute__((constructor)) static void start(void) {
	int saved = errno;
	struct rm_go_function functions[FUNCTIONS] = {0};
	if (rm_go_functions(names, FUNCTIONS, functions)) rm_ebiten_queue.stopped = divert(functions);
	errno = saved;
}

// A note that is taken will be written within a few instructions, unless a debugger holds its thread.
static const struct note *await_note(uint64_t index) {
	enum { PATIENCE_NS = 1000 * 1000 * 1000 };
	const struct note *note = &rm_ebiten_queue.notes[index % NOTES];
	for (uint64_t since = 0; !rm_ebiten_queue.stopped; sched_yield()) {
		if (note->number == index + 1) return note;
		if (!since) since = rm_nanos();
		if (rm_nanos() - since > PATIENCE_NS) rm_ebiten_queue.stopped = TOO_MANY_NOTES;
	}
	return NULL;
}

void rm_send_ebiten(void) {
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static _Atomic bool ended;
	if (ended || (rm_ebiten_queue.sent == rm_ebiten_queue.taken && !rm_ebiten_queue.stopped)) return;
	RM_TIMED;
	int saved = errno;
	pthread_mutex_lock(&lock);
	rm_tell_modules();
	const struct note *note;
	for (uint64_t taken = rm_ebiten_queue.taken; rm_ebiten_queue.sent < taken && (note = await_note(rm_ebiten_queue.sent)); rm_ebiten_queue.sent++) {
		size_t count = 5;
		while (count < sizeof note->words / sizeof *note->words && note->words[count]) count++;
		rm_send(".ebiten", 0, NULL, 0, note->words, count);
	}
	if (rm_ebiten_queue.stopped && !ended) {
		RM_SEND(".ebiten", 0, NULL, 0, rm_ebiten_queue.stopped);
		ended = true;
	}
	pthread_mutex_unlock(&lock);
	errno = saved;
}
#else
void rm_send_ebiten(void) {}
#endif
