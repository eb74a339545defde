// A double shift.
#include <stdint.h>

typedef unsigned __int128 u128;

u128 shift_wide(u128 x, uint32_t count) { return x << (count & 127); }
