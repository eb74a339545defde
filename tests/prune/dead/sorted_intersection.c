// Dead: an element is written only when both inputs advance.
#include <stddef.h>
_Noreturn void dead(void);

size_t sorted_intersection(int* out, const int* a, size_t na, const int* b, size_t nb) {
  size_t room = na < nb ? na : nb, i = 0, j = 0, found = 0;
  while (i < na && j < nb) {
    if (a[i] < b[j]) {
      i++;
    } else if (b[j] < a[i]) {
      j++;
    } else {
      if (found >= room) dead();
      out[found++] = a[i];
      i++;
      j++;
    }
  }
  return found;
}
