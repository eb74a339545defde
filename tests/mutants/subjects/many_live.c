// Enough live values to need callee-saved registers.
#include <stdint.h>

void many_live(uint64_t* p, uint64_t* q, uint64_t x, uint64_t y, uint64_t z) {
  uint64_t a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7];
  q[0] = h + x;
  q[1] = g ^ y;
  q[2] = f - z;
  q[3] = e + a;
  q[4] = d ^ b;
  q[5] = c + h;
}
