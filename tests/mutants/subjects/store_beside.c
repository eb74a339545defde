// A pointer that may point at a global.
#include <stdint.h>

extern uint32_t counter;

uint32_t store_beside(uint32_t* p, uint32_t x) {
  counter = x;
  *p = 5;
  return counter;
}
