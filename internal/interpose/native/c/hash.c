// Each lane takes 16 bytes into its state and then permutes that, by two Feistel rounds. As a permutation loses
// nothing, no input can wipe out what came before it.
#include "hash.h"

#include <string.h>

#ifdef __SIZEOF_INT128__
// The fractions of the square roots of 2, 3, 5 and 7, made odd.
static const uint64_t ROOT2 = 0x6A09E667F3BCC909, ROOT3 = 0xBB67AE8584CAA73B, ROOT5 = 0x3C6EF372FE94F82B, ROOT7 = 0xA54FF53A5F1D36F1;

static inline uint64_t fold(uint64_t a, uint64_t b) {
	unsigned __int128 product = (unsigned __int128)a * b;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline struct rm_hash_lane absorb(struct rm_hash_lane lane, uint64_t x, uint64_t y) {
	lane.x ^= x;
	lane.y = (lane.y ^ y) + fold(lane.x, ROOT3);
	lane.x += fold(lane.y, ROOT7) + ROOT2;
	return lane;
}

static inline struct rm_hash_lane absorb_bytes(struct rm_hash_lane lane, const unsigned char *bytes) {
	uint64_t x, y;
	memcpy(&x, bytes, 8);
	memcpy(&y, bytes + 8, 8);
	return absorb(lane, x, y);
}

static void add_stripes(struct rm_hash *hash, const unsigned char *bytes, size_t count) {
	struct rm_hash_lane a = hash->lanes[0], b = hash->lanes[1], c = hash->lanes[2], d = hash->lanes[3];
	for (; count; count--, bytes += RM_HASH_STRIPE) {
		a = absorb_bytes(a, bytes);
		b = absorb_bytes(b, bytes + 16);
		c = absorb_bytes(c, bytes + 32);
		d = absorb_bytes(d, bytes + 48);
	}
	hash->lanes[0] = a, hash->lanes[1] = b, hash->lanes[2] = c, hash->lanes[3] = d;
}

void rm_hash_start(struct rm_hash *hash, uint64_t seed) {
	hash->length = 0;
	for (unsigned i = 0; i < RM_HASH_LANES; i++) hash->lanes[i] = absorb((struct rm_hash_lane){ROOT2, ROOT5}, seed, i);
}

void rm_hash_add(struct rm_hash *hash, const void *bytes, size_t size) {
	const unsigned char *next = bytes;
	size_t held = hash->length % RM_HASH_STRIPE;
	hash->length += size;
	if (held) {
		size_t taken = size < RM_HASH_STRIPE - held ? size : RM_HASH_STRIPE - held;
		memcpy(hash->rest + held, next, taken);
		if (held + taken < RM_HASH_STRIPE) return;
		add_stripes(hash, hash->rest, 1);
		next += taken, size -= taken;
	}
	add_stripes(hash, next, size / RM_HASH_STRIPE);
	memcpy(hash->rest, next + size - size % RM_HASH_STRIPE, size % RM_HASH_STRIPE);
}

void rm_hash_end(struct rm_hash *hash, uint64_t *high, uint64_t *low) {
	size_t held = hash->length % RM_HASH_STRIPE;
	memset(hash->rest + held, 0, RM_HASH_STRIPE - held);
	add_stripes(hash, hash->rest, 1);
	struct rm_hash_lane all = {ROOT5, hash->length};
	for (unsigned i = 0; i < RM_HASH_LANES; i++) all = absorb(absorb(all, hash->lanes[i].x, hash->lanes[i].y), 0, 0);
	*high = all.x, *low = all.y;
}
#endif
