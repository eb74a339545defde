// Signed divisions by constants.
#include <stdint.h>

int32_t signed_thirds(int32_t x, int32_t y) { return x / 3 + y % 8; }
