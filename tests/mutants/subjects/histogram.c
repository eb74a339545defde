// A global array with a variable index.
#include <stdint.h>

extern uint32_t bins[8];

uint32_t histogram(uint32_t x, uint32_t y) {
  ++bins[x & 7];
  return bins[y & 7];
}
