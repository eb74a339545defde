// Dead: the offset and the size are both multiples of 3.
#include <stdint.h>
_Noreturn void dead(void);

unsigned rgb_triples(const uint8_t* rgb, uint16_t pixels) {
  unsigned size = pixels * 3u, blue = 0;
  for (unsigned at = 0; at != size; at += 3) {
    if (at + 2 >= size) dead();
    blue += rgb[at + 2];
  }
  return blue;
}
