// Live: the count is narrower than the index that bounds it.
#include <stdint.h>
_Noreturn void live(void);

int count_too_narrow(const uint8_t* text, uint8_t n, uint8_t wanted) {
  int8_t count = 0;
  for (int i = 0; i < n; i++)
    if (text[i] == wanted && __builtin_add_overflow(count, 1, &count)) live();
  return count;
}

#ifdef WITNESS
void witness(void) {
  uint8_t text[128] = {0};
  count_too_narrow(text, 128, 0);
}
#endif
