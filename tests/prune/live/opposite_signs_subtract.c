// Live: opposite signs protect a sum, but not a difference.
#include <stdint.h>
_Noreturn void live(void);

int opposite_signs_subtract(int a, int b) {
  if ((a ^ b) >= 0) return 0;
  int difference;
  if (__builtin_sub_overflow(a, b, &difference)) live();
  return difference;
}

#ifdef WITNESS
void witness(void) { opposite_signs_subtract(0, INT32_MIN); }
#endif
