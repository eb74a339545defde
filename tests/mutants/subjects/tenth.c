// A wide division by a constant.
#include <stdint.h>

uint64_t tenth(uint64_t x) { return x / 10; }
