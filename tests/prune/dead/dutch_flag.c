// Dead: low <= mid < high <= n on every pass.
#include <stdint.h>
_Noreturn void dead(void);

void dutch_flag(uint8_t* a, unsigned n) {
  unsigned low = 0, mid = 0, high = n;
  while (mid < high) {
    uint8_t v = a[mid];
    if (v < 85) {
      if (low >= n) dead();
      a[mid++] = a[low];
      a[low++] = v;
    } else if (v > 170) {
      if (--high >= n) dead();
      a[mid] = a[high];
      a[high] = v;
    } else {
      mid++;
    }
  }
}
