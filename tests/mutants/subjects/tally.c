// Globals, one defined here and one elsewhere.
#include <stdint.h>

uint32_t counter;
extern uint64_t total;

uint32_t tally(uint32_t x) {
  total += x;
  if (x & 1) ++counter;
  return counter;
}
