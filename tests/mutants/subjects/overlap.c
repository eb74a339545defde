// Accesses of different widths that may overlap.
#include <stdint.h>

uint64_t overlap(uint64_t* p, uint8_t* q, uint64_t x) {
  *p = x;
  q[1] = q[0] + 1;
  return *p;
}
