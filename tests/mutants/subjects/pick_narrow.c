// Arguments that the caller extends to 32 bits.
#include <stdint.h>

int16_t pick_narrow(_Bool first, int16_t x, uint8_t y) { return first ? x >> 3 : x + y; }
