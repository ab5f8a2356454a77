// Samples of uploads, for thumbnails. Package thumbnail is the other end.
#ifndef RM_THUMBNAIL_H
#define RM_THUMBNAIL_H

#include "stream.h"

// One image of an upload, in texels or compressed blocks.
struct rm_blocks {
	const void *first;
	uint64_t block_bytes, columns, rows, row_stride;
};

// Reports whether --thumbnails is on.
bool rm_thumbnails(void);

// Sends up to 64 by 64 of the blocks, in a few events. Each has the words, at most 32, and three more of its own.
void rm_send_samples(const char *call, const uint64_t *words, size_t count, struct rm_blocks blocks);

#endif
