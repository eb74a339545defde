// A division that never traps.
#include <stdint.h>

uint16_t guarded_remainder(uint16_t x, uint16_t y) { return y ? x % y : x; }
