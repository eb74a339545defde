// Live: the sum is cut to 8 bits before it is halved.
#include <stdint.h>
_Noreturn void live(void);

uint8_t bsearch_narrow_sum(uint8_t n, uint8_t key) {
  uint8_t lo = 0, hi = n;
  while (lo < hi) {
    uint8_t mid = (uint8_t)(lo + hi) >> 1;
    if (mid < lo) live();
    if (key < mid)
      hi = mid;
    else
      lo = mid + 1;
  }
  return lo;
}

#ifdef WITNESS
void witness(void) { bsearch_narrow_sum(200, 150); }
#endif
