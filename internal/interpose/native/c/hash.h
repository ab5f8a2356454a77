// A 128-bit hash that is safe against accident, and not against data that was built to collide. It does not depend
// on how the bytes are cut into pieces.
#ifndef RM_HASH_H
#define RM_HASH_H

#include <stddef.h>
#include <stdint.h>

enum { RM_HASH_STRIPE = 256 };

struct rm_hash {
	uint64_t x, y, length;
	unsigned char rest[RM_HASH_STRIPE]; // the bytes past the last whole stripe
};

void rm_hash_start(struct rm_hash *hash, uint64_t seed);
void rm_hash_add(struct rm_hash *hash, const void *bytes, size_t size);
void rm_hash_end(struct rm_hash *hash, uint64_t *high, uint64_t *low);

#endif
