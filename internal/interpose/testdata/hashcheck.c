// Checks the shim's hash, and says what is wrong with it.
#include <stdio.h>
#include <stdlib.h>

#include "../native/c/hash.c"

enum { SIZE = 600, BITS = 8 * SIZE };

struct sum {
	uint64_t half[2];
};

static struct sum of(const unsigned char *bytes, size_t size, size_t piece) {
	struct rm_hash hash;
	struct sum s;
	rm_hash_start(&hash, 0);
	for (size_t at = 0; at < size; at += piece) rm_hash_add(&hash, bytes + at, piece < size - at ? piece : size - at);
	rm_hash_end(&hash, &s.half[0], &s.half[1]);
	return s;
}

static int ascending(const void *a, const void *b) { return memcmp(a, b, 8); }

int main(void) {
	static unsigned char bytes[SIZE];
	static uint64_t halves[2 * (SIZE + 1 + BITS * SIZE / 8)];
	size_t n = 0, flips[128] = {0};
	// Nearly blank data is the hardest: every length, and each bit set together with the same bit of any later word.
	for (size_t size = 0; size <= SIZE; size++, n += 2) memcpy(&halves[n], of(bytes, size, SIZE).half, 16);
	struct sum blank = of(bytes, SIZE, SIZE);
	for (int a = 0; a < BITS; a++) {
		bytes[a / 8] ^= 1 << a % 8;
		struct sum s = of(bytes, SIZE, SIZE);
		for (int bit = 0; bit < 128; bit++) flips[bit] += (s.half[bit / 64] ^ blank.half[bit / 64]) >> bit % 64 & 1;
		for (int b = a + 64; b < BITS; b += 64, n += 2) {
			bytes[b / 8] ^= 1 << b % 8;
			memcpy(&halves[n], of(bytes, SIZE, SIZE).half, 16);
			bytes[b / 8] ^= 1 << b % 8;
		}
		bytes[a / 8] ^= 1 << a % 8;
	}
	qsort(halves, n, 8, ascending);
	for (size_t i = 1; i < n; i++)
		if (halves[i] == halves[i - 1]) return puts("two halves collide");
	for (int bit = 0; bit < 128; bit++)
		if (flips[bit] < BITS * 4 / 10 || flips[bit] > BITS * 6 / 10) return printf("bit %d flips %zu times of %d\n", bit, flips[bit], BITS);
	for (int i = 0; i < SIZE; i++) bytes[i] = (unsigned char)rand();
	for (size_t piece = 1; piece < SIZE; piece++)
		if (memcmp(of(bytes, SIZE, piece).half, of(bytes, SIZE, SIZE).half, 16)) return printf("pieces of %zu change it\n", piece);
	return 0;
}
