// The size of each VkFormat's block of texels. A test holds it against package pixel.
#include "vktable.h"

enum { FIRST_COMPRESSED = 131, FIRST_ASTC = 157, FIRST_ASTC_FLOAT = 1000066000, ASTC_SIZES = 14 };

// Each run of formats begins after the last of the one before.
static const struct { uint32_t last, bytes; } runs[] = {
    {0, 0},    {1, 1},    {8, 2},    {15, 1},  {22, 2},   {36, 3},  {69, 4},   {76, 2},  {83, 4},   {90, 6},  {97, 8},   {100, 4},
    {103, 8},  {106, 12}, {109, 16}, {112, 8}, {115, 16}, {118, 24}, {121, 32}, {123, 4}, {124, 2},  {126, 4}, {127, 1},  {130, 0},
    {134, 8},  {138, 16}, {140, 8},  {146, 16}, {150, 8}, {152, 16}, {154, 8},  {156, 16},
    {1000339999, 0}, {1000340001, 2}, {1000469999, 0}, {1000470000, 2}, {1000470001, 1},
};

static const uint8_t astc[ASTC_SIZES][2] = {{4, 4}, {5, 4}, {5, 5}, {6, 5}, {6, 6}, {8, 5}, {8, 6}, {8, 8}, {10, 5}, {10, 6}, {10, 8}, {10, 10}, {12, 10}, {12, 12}};

struct rm_block rm_format_block(uint32_t format) {
	uint32_t size = format >= FIRST_ASTC_FLOAT ? format - FIRST_ASTC_FLOAT : (format - FIRST_ASTC) / 2;
	if (size < ASTC_SIZES) return (struct rm_block){astc[size][0], astc[size][1], 16};
	uint32_t side = format >= FIRST_COMPRESSED && format < FIRST_ASTC ? 4 : 1;
	for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
		if (format <= runs[i].last) return (struct rm_block){side, side, runs[i].bytes};
	return (struct rm_block){1, 1, 0};
}
