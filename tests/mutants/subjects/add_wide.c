// A carry between two words.
#include <stdint.h>

typedef unsigned __int128 u128;

u128 add_wide(u128 x, u128 y) { return x < y ? y - x : x + y; }
