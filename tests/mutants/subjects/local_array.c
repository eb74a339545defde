// A local array, written and read at variable indices.
#include <stdint.h>

uint32_t local_array(uint32_t x, uint32_t y, uint32_t z) {
  uint32_t slots[4] = {x, y, x + y, 7};
  slots[y & 3] = z;
  return slots[x & 3];
}
