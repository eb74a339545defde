// Live: the byte count is not rounded up.
#include <stdint.h>
_Noreturn void live(void);

int trits_rounded_down(const uint8_t* packed, unsigned digits, unsigned which) {
  if (which >= digits) return -1;
  if (which / 5 >= digits / 5) live();
  return packed[which / 5];
}

#ifdef WITNESS
void witness(void) {
  uint8_t packed[2] = {0};
  trits_rounded_down(packed, 7, 5);
}
#endif
