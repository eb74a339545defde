// Not a swap if the pointers are equal.
#include <stdint.h>

void exchange(uint32_t* p, uint32_t* q) {
  *p ^= *q;
  *q ^= *p;
  *p ^= *q;
}
