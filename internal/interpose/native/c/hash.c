// A stripe is summed as 128-bit products of its words, each offset by a key for its place. The state takes in the sum
// and is permuted, by two Feistel rounds. As a permutation loses nothing, no stripe can wipe out those before it.
#include "hash.h"

#include <string.h>

#ifdef __SIZEOF_INT128__
enum { WORDS = RM_HASH_STRIPE / 8 };

// The fractions of the square roots of the first primes, made odd.
static const uint64_t keys[WORDS + 4] = {
    0x6A09E667F3BCC909, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1, 0x510E527FADE682D1, 0x9B05688C2B3E6C1F,
    0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179, 0xCBBB9D5DC1059ED9, 0x629A292A367CD507, 0x9159015A3070DD17, 0x152FECD8F70E5939,
    0x67332667FFC00B31, 0x8EB44A8768581511, 0xDB0C2E0D64F98FA7, 0x47B5481DBEFA4FA5, 0xAE5F9156E7B6D99B, 0xCF6C85D39D1A1E15,
    0x2F73477D6A4563CB, 0x6D1826CAFD82E1ED, 0x8B43D4570A51B937, 0xE360B596DC380C3F, 0x1C456002CE13E9F9, 0x6F19633143A0AF0F,
    0xD94EBEB1AB313933, 0x0CC4A61194F81761, 0x261DC1F2B8A998C9, 0x5815A7BE0543C11D, 0x70B7ED67FC9B5C43, 0xA1513C69681AD6D5,
    0x44F9363580E83D03, 0x720DCDFD9DBA5B45, 0xB467369E08EFD70F, 0xCA320B75E2B634F9, 0x34E0D42E61A33F99, 0x49C7D9BDE4E071F7,
};

static inline uint64_t fold(uint64_t a, uint64_t b) {
	unsigned __int128 product = (unsigned __int128)a * b;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline void absorb(struct rm_hash *hash, uint64_t x, uint64_t y) {
	hash->x ^= x;
	hash->y = (hash->y ^ y) + fold(hash->x, keys[WORDS]);
	hash->x += fold(hash->y, keys[WORDS + 1]) + keys[WORDS + 2];
}

static void add_stripe(struct rm_hash *hash, const unsigned char *bytes) {
	unsigned __int128 sum = 0;
#pragma GCC unroll 16
	for (int i = 0; i < WORDS; i += 2) {
		uint64_t a, b;
		memcpy(&a, bytes + 8 * i, 8);
		memcpy(&b, bytes + 8 * i + 8, 8);
		sum += (unsigned __int128)(a + keys[i]) * (b + keys[i + 1]);
	}
	absorb(hash, (uint64_t)sum, (uint64_t)(sum >> 64));
}

void rm_hash_start(struct rm_hash *hash, uint64_t seed) {
	hash->x = keys[WORDS + 3], hash->y = hash->length = 0;
	absorb(hash, seed, 0);
}

void rm_hash_add(struct rm_hash *hash, const void *bytes, size_t size) {
	const unsigned char *next = bytes;
	size_t held = hash->length % RM_HASH_STRIPE;
	hash->length += size;
	if (held) {
		size_t taken = size < RM_HASH_STRIPE - held ? size : RM_HASH_STRIPE - held;
		memcpy(hash->rest + held, next, taken);
		if (held + taken < RM_HASH_STRIPE) return;
		add_stripe(hash, hash->rest);
		next += taken, size -= taken;
	}
	for (; size >= RM_HASH_STRIPE; next += RM_HASH_STRIPE, size -= RM_HASH_STRIPE) add_stripe(hash, next);
	memcpy(hash->rest, next, size);
}

void rm_hash_end(struct rm_hash *hash, uint64_t *high, uint64_t *low) {
	size_t held = hash->length % RM_HASH_STRIPE;
	memset(hash->rest + held, 0, RM_HASH_STRIPE - held);
	add_stripe(hash, hash->rest);
	absorb(hash, 0, hash->length);
	absorb(hash, 0, 0);
	*high = hash->x, *low = hash->y;
}
#endif
