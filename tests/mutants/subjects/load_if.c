// Accesses that happen on some paths only.
#include <stdint.h>

uint32_t load_if(const uint32_t* p, uint32_t* q, uint32_t x) {
  if (!p) return x;
  if (x > 9) *q = x;
  return p[1];
}
