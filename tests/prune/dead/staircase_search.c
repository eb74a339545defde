// Dead: the row only rises from 0, and the column only falls from the last.
#include <stddef.h>
_Noreturn void dead(void);

int staircase_search(const int (*m)[64], ptrdiff_t rows, ptrdiff_t columns, int key) {
  if (columns < 1 || columns > 64) return 0;
  ptrdiff_t r = 0, c = columns - 1;
  while (r < rows && c >= 0) {
    if (r < 0 || c >= columns) dead();
    if (m[r][c] == key) return 1;
    if (m[r][c] > key)
      c--;
    else
      r++;
  }
  return 0;
}
