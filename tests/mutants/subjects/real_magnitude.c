// Sign masks, a minimum and a conversion.
#include <stdint.h>

float real_magnitude(float x, int32_t limit) {
  float size = __builtin_fabsf(x), bound = (float)limit;
  return -(size < bound ? size : bound);
}
