// A frame too large for the red zone.
#include <stdint.h>

uint64_t large_frame(uint64_t x, uint32_t y) {
  uint64_t slots[32];
  slots[y & 31] = x;
  slots[y >> 27] = ~x;
  return slots[y & 31];
}
