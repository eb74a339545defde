// Two branches on signed values.
#include <stdint.h>

int32_t clamp(int32_t x, int32_t low, int32_t high) {
  if (x < low) return low;
  if (x > high) return high;
  return x;
}
