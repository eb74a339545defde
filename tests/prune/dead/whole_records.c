// Dead: a size that is a positive multiple of 12 holds a whole record.
#include <stdint.h>
_Noreturn void dead(void);

int whole_records(const uint8_t* table, unsigned size) {
  if (size == 0 || size % 12) return -1;
  if (size <= 11) dead();
  return table[11];
}
