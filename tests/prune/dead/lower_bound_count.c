// Dead: first + count never grows, and half is below count.
#include <stddef.h>
_Noreturn void dead(void);

size_t lower_bound_count(const int* a, size_t n, int key) {
  size_t first = 0, count = n;
  while (count > 0) {
    size_t half = count / 2;
    if (first + half >= n) dead();
    if (a[first + half] < key) {
      first += half + 1;
      count -= half + 1;
    } else {
      count = half;
    }
  }
  return first;
}
