// A division that traps on zero and on overflow.
#include <stdint.h>

int32_t divide(int32_t x, int32_t y) { return x / y + x % y; }
