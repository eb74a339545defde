// Live: the size wraps in 16 bits, and is then no multiple of 3.
#include <stdint.h>
_Noreturn void live(void);

unsigned rgb_size_wraps(const uint8_t* rgb, uint16_t pixels) {
  uint16_t size = pixels * 3u;
  unsigned blue = 0;
  for (unsigned at = 0; at != size; at += 3) {
    if (at + 2 >= size) live();
    blue += rgb[at + 2];
  }
  return blue;
}

#ifdef WITNESS
void witness(void) {
  uint8_t rgb[8] = {0};
  rgb_size_wraps(rgb, 21848);
}
#endif
