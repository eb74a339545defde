// Dead: the rounding is done in a wider type, so it cannot wrap.
#include <stdint.h>
_Noreturn void dead(void);

unsigned bitmap_count(const uint8_t* map, uint16_t bits) {
  unsigned bytes = (bits + 7u) >> 3, set = 0;
  for (unsigned b = 0; b < bits; b++) {
    if (b >> 3 >= bytes) dead();
    set += map[b >> 3] >> (b & 7) & 1;
  }
  return set;
}
