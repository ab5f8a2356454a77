// Takes the caller's stack. Optimised code has no frame pointers, and backtrace() takes microseconds, so this
// reads the unwind tables once for each return address and keeps the result as a rule. Every read of the
// stack is checked against the thread's bounds, so that a wrong table cannot cause a crash.
#define _GNU_SOURCE
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "private.h"

// DWARF's numbers for the registers. Those of other processors match nothing, which leaves the caller's address alone.
#if defined(__x86_64__)
enum { SP = 7, FP = 6, RA = 16 };
#elif defined(__aarch64__)
enum { SP = 31, FP = 29, RA = 30 };
#else
enum { SP = 1000, FP, RA };
#endif

// A rule leads from a frame to its caller's. The frame ends at the stack pointer plus size or, if size is odd, at
// the frame pointer plus size - 1. The return address and the frame pointer are saved so many words from there.
// An ra of 0 ends the walk, and an fp of 0 says that the register is unchanged.
typedef union rule {
	struct {
		int32_t size;
		int16_t ra, fp;
	};
	uint64_t bits;
} rule;

static uint64_t unsigned_leb(const uint8_t **p) {
	uint64_t value = 0;
	for (unsigned shift = 0;; shift += 7) {
		uint8_t byte = *(*p)++;
		value |= (uint64_t)(byte & 0x7f) << shift % 64;
		if (byte < 0x80) return value;
	}
}

static int64_t signed_leb(const uint8_t **p) {
	const uint8_t *start = *p;
	uint64_t value = unsigned_leb(p), bits = 7 * (uint64_t)(*p - start);
	return (int64_t)(bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value);
}

static uint32_t fixed(const uint8_t **p, size_t bytes) {
	uint32_t value = 0;
	memcpy(&value, *p, bytes);
	*p += bytes;
	return value;
}

static void skip_block(const uint8_t **p) {
	uint64_t length = unsigned_leb(p);
	*p += length;
}

static size_t pointer_size(uint8_t encoding) { return encoding & 7 ? (size_t)1 << ((encoding & 7) - 1) : sizeof(void *); }

// A row is the state of the table at one address, in bytes.
typedef struct row {
	uint64_t base; // the register that size counts from
	int64_t size, ra, fp;
} row;

typedef struct reader {
	uintptr_t at, target;
	uint64_t code_unit;
	int64_t data_unit;
	row now, initial, saved[8];
	size_t depth;
} reader;

static void save(reader *r, uint64_t reg, int64_t offset) {
	if (reg == RA) r->now.ra = offset;
	if (reg == FP) r->now.fp = offset;
}

static void restore(reader *r, uint64_t reg) { save(r, reg, reg == RA ? r->initial.ra : r->initial.fp); }

// follow carries out DWARF's call frame instructions up to the target. It fails at one that it does not know.
static bool follow(reader *r, const uint8_t *p, const uint8_t *end) {
	while (p < end && r->at <= r->target) {
		uint8_t op = *p++;
		uint64_t reg = op & 0x3f;
		switch (op & 0xc0 ? op & 0xc0 : op) {
		case 0x40: r->at += (op & 0x3f) * r->code_unit; break;                      // advance_loc
		case 0x02: case 0x03: case 0x04: r->at += fixed(&p, 1u << (op - 2)) * r->code_unit; break; // advance_loc1, 2 and 4
		case 0x05: reg = unsigned_leb(&p); __attribute__((fallthrough));            // offset_extended
		case 0x80: save(r, reg, (int64_t)unsigned_leb(&p) * r->data_unit); break;   // offset
		case 0x11: reg = unsigned_leb(&p); save(r, reg, signed_leb(&p) * r->data_unit); break; // offset_extended_sf
		case 0x06: reg = unsigned_leb(&p); __attribute__((fallthrough));            // restore_extended
		case 0xc0: restore(r, reg); break;                                          // restore
		case 0x07: case 0x08: save(r, unsigned_leb(&p), 0); break;                  // undefined, same_value
		case 0x09: save(r, unsigned_leb(&p), 0); unsigned_leb(&p); break;           // register
		case 0x10: case 0x16: save(r, unsigned_leb(&p), 0); skip_block(&p); break;  // expression, val_expression
		case 0x0c: r->now.base = unsigned_leb(&p); __attribute__((fallthrough));    // def_cfa
		case 0x0e: r->now.size = (int64_t)unsigned_leb(&p); break;                  // def_cfa_offset
		case 0x0d: r->now.base = unsigned_leb(&p); break;                           // def_cfa_register
		case 0x0f: r->now.base = UINT64_MAX; skip_block(&p); break;                 // def_cfa_expression
		case 0x2e: unsigned_leb(&p); break;                                         // GNU_args_size
		case 0x00: case 0x2d: break;                                                // nop, negate_ra_state
		case 0x0a: // remember_state
			if (r->depth == sizeof r->saved / sizeof *r->saved) return false;
			r->saved[r->depth++] = r->now;
			break;
		case 0x0b: // restore_state
			if (r->depth == 0) return false;
			r->now = r->saved[--r->depth];
			break;
		default: return false;
		}
	}
	return true;
}

// The compiler's runtime finds the table of the function at an address.
struct bases {
	void *text, *data, *function;
};
extern const uint8_t *_Unwind_Find_FDE(void *address, struct bases *bases);

static rule read_rule(uintptr_t returns_to) {
	const rule none = {.bits = 0};
	struct bases bases;
	const uint8_t *fde = _Unwind_Find_FDE((void *)(returns_to - 1), &bases);
	if (!fde) return none;
	uint32_t length = fixed(&fde, 4);
	const uint8_t *fde_end = fde + length, *cie = fde;
	cie -= fixed(&fde, 4);
	length = fixed(&cie, 4);
	const uint8_t *cie_end = cie + length;
	const char *letters = (const char *)cie + 5; // past an ID and a version
	if (*letters != 'z') return none;
	cie = (const uint8_t *)letters + strlen(letters) + 1;

	reader r = {.at = (uintptr_t)bases.function, .target = returns_to - 1};
	r.code_unit = unsigned_leb(&cie);
	r.data_unit = signed_leb(&cie);
	unsigned_leb(&cie); // the return address's register
	const uint8_t *extra = cie;
	skip_block(&cie);
	unsigned_leb(&extra);
	size_t address_size = sizeof(void *);
	while (*++letters) {
		if (*letters == 'R') address_size = pointer_size(*extra++);
		if (*letters == 'P') extra += 1 + pointer_size(*extra);
		if (*letters == 'L') extra++;
	}
	fde += 2 * address_size;
	skip_block(&fde);

	if (!follow(&r, cie, cie_end)) return none;
	r.initial = r.now;
	if (!follow(&r, fde, fde_end) || (r.now.base != SP && r.now.base != FP)) return none;
	return (rule){.size = (int32_t)r.now.size | (r.now.base == FP), .ra = (int16_t)(r.now.ra / 8), .fp = (int16_t)(r.now.fp / 8)};
}

enum { RULE_BITS = 14, RULES = 1 << RULE_BITS, PROBES = 8, CLAIMED = 1 };

static struct {
	_Atomic uintptr_t address;
	_Atomic uint64_t bits;
} rules[RULES];

static inline rule rule_for(uintptr_t address) {
	size_t first = (uint64_t)address * 0x9e3779b97f4a7c15u >> (64 - RULE_BITS);
	for (size_t i = first; i < first + PROBES; i++) {
		uintptr_t found = atomic_load_explicit(&rules[i % RULES].address, memory_order_acquire);
		if (found == address) return (rule){.bits = atomic_load_explicit(&rules[i % RULES].bits, memory_order_relaxed)};
		if (found == 0 && atomic_compare_exchange_strong(&rules[i % RULES].address, &found, CLAIMED)) {
			rule r = read_rule(address);
			rules[i % RULES].bits = r.bits;
			rules[i % RULES].address = address;
			return r;
		}
	}
	return read_rule(address);
}

static _Thread_local __attribute__((tls_model("initial-exec"))) uintptr_t stack_low, stack_high;

static void find_bounds(void) {
	pthread_attr_t attributes;
	void *low = NULL;
	size_t size = 1;
	if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
		pthread_attr_getstack(&attributes, &low, &size);
		pthread_attr_destroy(&attributes);
	}
	stack_low = (uintptr_t)low;
	stack_high = stack_low + size;
}

// An arm64 return address may be signed in its top bits.
static inline uintptr_t unsigned_address(uintptr_t address) { return (uintptr_t)(address & 0xffffffffffffu); }

enum { DEPTH = sizeof(resmgr_stack) / sizeof(uintptr_t) };

// A loop takes one stack again and again. So a thread keeps its last, with where each return address but the first lay
// above sp. To read those again is several times quicker than to unwind, in which each step waits for the one before.
static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
	resmgr_stack stack;
	uintptr_t sp;
	uint32_t count, offsets[DEPTH];
} last;

static inline int is_last(uintptr_t first, uintptr_t sp) {
	if (sp != last.sp || first != last.stack.returns[0]) return 0;
	uintptr_t differences = 0;
	for (uint32_t i = 1; i < last.count; i++) differences |= unsigned_address(*(uintptr_t *)(sp + last.offsets[i])) ^ last.stack.returns[i];
	return !differences;
}

// Fills in last, which has its first address and its sp.
static inline void unwind(uintptr_t address, uintptr_t sp, uintptr_t fp) {
	enum { MOST_SKIPPED = 16 };
	const uintptr_t high = stack_high;
	for (size_t skipped = 0, offset = 0; address && skipped < MOST_SKIPPED && offset <= UINT32_MAX;) {
		if (last.count > 0 || address == last.stack.returns[0]) {
			last.offsets[last.count] = (uint32_t)offset;
			last.stack.returns[last.count++] = address;
		} else {
			skipped++;
		}
		if (last.count == DEPTH) return;
		rule r = rule_for(address);
		uintptr_t end = (r.size & 1 ? fp - 1 : sp) + (uintptr_t)r.size;
		if (r.ra >= 0 || r.fp > 0 || end <= sp || end > high || end % 8) return;
		intptr_t words = (intptr_t)(end - sp) / 8;
		if (-r.ra > words || -r.fp > words) return;
		address = unsigned_address(((uintptr_t *)end)[r.ra]);
		offset = (uintptr_t)((uintptr_t *)end + r.ra) - last.sp;
		if (r.fp) fp = ((uintptr_t *)end)[r.fp];
		sp = end;
	}
}

__attribute__((noinline)) void resmgr_vma_capture_stack(resmgr_stack *stack, const void *caller) {
	if (!stack) return;
	uintptr_t address = (uintptr_t)__builtin_return_address(0), sp = (uintptr_t)__builtin_dwarf_cfa();
	uintptr_t fp = *(uintptr_t *)__builtin_frame_address(0), first = caller ? (uintptr_t)caller : address;
	if (!is_last(first, sp)) {
		last.stack = (resmgr_stack){{first}};
		last.sp = sp;
		last.count = 0;
		if (!stack_high) find_bounds();
		if (sp >= stack_low && sp < stack_high) unwind(address, sp, fp); // else it is a fiber, whose bounds nobody tells
	}
	*stack = last.stack;
}

typedef struct listing {
	rm_module *modules;
	size_t count;
} listing;

static int list_module(struct dl_phdr_info *module, size_t size, void *data) {
	static unsigned long long loaded, unloaded;
	listing *l = data;
	(void)size;
	if (l->count == 0) {
		if (module->dlpi_adds == loaded && module->dlpi_subs == unloaded) return 1;
		// Other code may now lie where that of the rules did.
		for (size_t i = 0; i < RULES && module->dlpi_subs != unloaded; i++)
			if (rules[i].address > CLAIMED) rules[i].address = 0;
		loaded = module->dlpi_adds;
		unloaded = module->dlpi_subs;
	}
	uint64_t low = UINT64_MAX, high = 0;
	for (const ElfW(Phdr) *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++) {
		if (p->p_type != PT_LOAD) continue;
		if (p->p_vaddr < low) low = p->p_vaddr;
		if (p->p_vaddr + p->p_memsz > high) high = p->p_vaddr + p->p_memsz;
	}
	rm_module *grown = realloc(l->modules, (l->count + 1) * sizeof *grown);
	if (!grown) return 1;
	const char *name = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
	char *path = *module->dlpi_name == '/' ? NULL : realpath(name, NULL);
	l->modules = grown;
	grown[l->count++] = (rm_module){path ? path : strdup(name), module->dlpi_addr, module->dlpi_addr + low, module->dlpi_addr + high};
	return 0;
}

size_t rm_modules(rm_module **list) {
	listing l = {0};
	dl_iterate_phdr(list_module, &l);
	*list = l.modules;
	return l.count;
}
