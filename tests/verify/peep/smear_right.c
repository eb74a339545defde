// best known: 3 instructions
#include <stdint.h>

uint32_t smear_right(uint32_t x) {
  x |= x >> 1;
  x |= x >> 2;
  x |= x >> 4;
  x |= x >> 8;
  return x | x >> 16;
}
