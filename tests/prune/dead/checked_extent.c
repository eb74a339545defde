// Dead: the end was computed without overflow, and is within the file.
#include <stdint.h>
_Noreturn void dead(void);

unsigned checked_extent(const uint8_t* file, uint32_t size, uint32_t offset, uint32_t count) {
  uint32_t end;
  if (__builtin_add_overflow(offset, count, &end) || end > size) return 0;
  unsigned s = 0;
  while (count-- > 0) {
    if (offset + count >= size) dead();
    s = s * 17 + file[offset + count];
  }
  return s;
}
