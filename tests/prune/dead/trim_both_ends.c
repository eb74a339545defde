// Dead: start only rises and stop only falls, and they do not cross.
#include <stddef.h>
_Noreturn void dead(void);

size_t trim_both_ends(const char* s, size_t n) {
  size_t start = 0, stop = n;
  while (start < stop && s[start] == ' ') start++;
  while (stop > start) {
    if (stop - 1 >= n) dead();
    if (s[stop - 1] != ' ') break;
    stop--;
  }
  return stop - start;
}
