// Dead: the sum of two 16-bit bounds is taken in int, so lo <= mid < hi <= n.
#include <stdint.h>
_Noreturn void dead(void);

uint16_t bsearch_narrow(const uint16_t* keys, uint16_t n, uint16_t key) {
  uint16_t lo = 0, hi = n;
  while (lo != hi) {
    uint16_t mid = (lo + hi) >> 1;
    if (mid >= n) dead();
    if (key < keys[mid])
      hi = mid;
    else
      lo = mid + 1;
  }
  return lo;
}
