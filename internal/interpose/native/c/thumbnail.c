#include "thumbnail.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = 64, MOST_BLOCK_BYTES = 32, MOST_WORDS = 32, STRIP_BYTES = 4096 };

static bool wanted;

__attribute__((constructor)) static void start(void) { wanted = getenv("RESMGR_RUN_THUMBNAILS"); }

bool rm_thumbnails(void) { return wanted; }

// Returns the middle of one of so many equal parts.
static uint64_t middle(uint64_t part, uint64_t parts, uint64_t whole) { return (2 * part + 1) * whole / (2 * parts); }

void rm_send_samples(const char *call, const uint64_t *words, size_t count, struct rm_blocks b) {
	RM_TIMED;
	if (!b.columns || !b.block_bytes || b.block_bytes > MOST_BLOCK_BYTES || count > MOST_WORDS) return;
	uint64_t columns = b.columns < SIDE ? b.columns : SIDE, rows = b.rows < SIDE ? b.rows : SIDE, all[MOST_WORDS + 3];
	memcpy(all, words, count * sizeof *words);
	all[count] = columns;
	all[count + 1] = rows;
	for (uint64_t y = 0; y < rows;) {
		char strip[STRIP_BYTES];
		size_t size = 0;
		for (all[count + 2] = y; y < rows && size + columns * b.block_bytes <= sizeof strip; y++) {
			const char *row = (const char *)b.first + middle(y, rows, b.rows) * b.row_stride;
			for (uint64_t x = 0; x < columns; x++, size += b.block_bytes)
				memcpy(strip + size, row + middle(x, columns, b.columns) * b.block_bytes, b.block_bytes);
		}
		rm_send(call, 0, strip, size, all, count + 3);
	}
}
