// Two constant tables, with an entry that is never read.
#include <stdint.h>

static const uint8_t kBox[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};
static const int16_t kBias[5] = {-300, 7, 1000, -1, 55};

int32_t substitute(uint32_t x) { return kBox[x & 15] + kBias[x >> 30]; }
