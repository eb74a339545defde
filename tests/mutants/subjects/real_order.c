// Comparisons that may be unordered.
#include <stdint.h>

int32_t real_order(float x, float y) { return x < y ? -1 : x > y ? 1 : x == y ? 0 : 2; }
