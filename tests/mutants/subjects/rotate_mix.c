// Rotations, a byte swap and a bit test.
#include <stdint.h>

uint64_t rotate_mix(uint64_t x, uint32_t count) {
  uint64_t turned = x << (count & 63) | x >> (-count & 63);
  return x >> (count & 63) & 1 ? __builtin_bswap64(turned) : turned;
}
