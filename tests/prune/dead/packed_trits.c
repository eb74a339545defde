// Dead: five digits go in a byte, and the byte count is rounded up.
#include <stdint.h>
_Noreturn void dead(void);

int packed_trits(const uint8_t* packed, unsigned digits, unsigned which) {
  if (which >= digits) return -1;
  unsigned bytes = (digits - 1) / 5 + 1;
  if (which / 5 >= bytes) dead();
  return packed[which / 5];
}
