// Live: the count loses one too few when first moves.
#include <stddef.h>
_Noreturn void live(void);

size_t lower_bound_keeps_count(const int* a, size_t n, int key) {
  size_t first = 0, count = n;
  while (count > 0) {
    size_t half = count / 2;
    if (first + half >= n) live();
    if (a[first + half] < key) {
      first += half + 1;
      count -= half;
    } else {
      count = half;
    }
  }
  return first;
}

#ifdef WITNESS
void witness(void) {
  int a[4] = {1, 2, 3, 4};
  lower_bound_keeps_count(a, 4, 9);
}
#endif
