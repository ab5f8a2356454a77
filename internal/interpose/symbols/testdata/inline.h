static inline __attribute__((always_inline)) void inner(void) {
	probe("inlined"); // @inner
}
