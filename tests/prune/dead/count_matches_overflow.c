// Dead: the count is at most i, which is below n.
#include <stdint.h>
_Noreturn void dead(void);

int count_matches_overflow(const uint8_t* text, int n, uint8_t wanted) {
  int count = 0;
  for (int i = 0; i < n; i++)
    if (text[i] == wanted && __builtin_add_overflow(count, 1, &count)) dead();
  return count;
}
