// Dead: each chunk is at most what is left, and what is left is at most n.
#include <stddef.h>
_Noreturn void dead(void);

unsigned chunks_from_end(const int* a, ptrdiff_t n, ptrdiff_t chunk) {
  if (chunk < 1) return 0;
  unsigned s = 0;
  for (ptrdiff_t left = n; left > 0;) {
    ptrdiff_t step = left < chunk ? left : chunk;
    left -= step;
    for (ptrdiff_t j = 0; j < step; j++) {
      if (left + j < 0 || left + j >= n) dead();
      s = s * 3 + a[left + j];
    }
  }
  return s;
}
