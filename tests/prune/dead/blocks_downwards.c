// Dead: the size is rounded to a multiple of 8, so counting down by 8 meets 0.
#include <stddef.h>
#include <stdint.h>
_Noreturn void dead(void);

unsigned blocks_downwards(const uint8_t* data, size_t size) {
  unsigned s = 0;
  for (size_t at = size & ~(size_t)7; at != 0; at -= 8) {
    if (at - 8 >= size) dead();
    s = s * 9 + data[at - 8];
  }
  return s;
}
