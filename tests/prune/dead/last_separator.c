// Dead: the mark is SIZE_MAX or an index that the scan has visited.
#include <stddef.h>
#include <stdint.h>
_Noreturn void dead(void);

int last_separator(const char* path, size_t length) {
  size_t mark = SIZE_MAX;
  for (size_t i = 0; i != length && path[i]; i++)
    if (path[i] == '/') mark = i;
  if (mark == SIZE_MAX) return 0;
  if (mark >= length) dead();
  return path[mark + 1];
}
