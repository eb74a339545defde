// Byte loads that compilers merge.
#include <stdint.h>

uint32_t big_endian(const uint8_t* p, int32_t i) {
  p += i;
  return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
}
