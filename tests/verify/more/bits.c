// Bit tricks, at 8 to 64 bits.
#include <stdint.h>

uint8_t reverse_u8(uint8_t x) {
  x = x >> 4 | x << 4;
  x = (x & 0xcc) >> 2 | (x & 0x33) << 2;
  return (x & 0xaa) >> 1 | (x & 0x55) << 1;
}

uint8_t rotate_u8(uint8_t x, uint8_t n) { return x << (n & 7) | x >> (-n & 7); }

uint16_t rotate_u16(uint16_t x, uint32_t n) { return x >> (n & 15) | (uint32_t)x << (-n & 15); }

uint64_t funnel_u64(uint64_t high, uint64_t low, uint32_t n) {
  n &= 63;
  return n ? high << n | low >> (64 - n) : high;
}

uint16_t from_gray_u16(uint16_t x) {
  x ^= x >> 8;
  x ^= x >> 4;
  x ^= x >> 2;
  return x ^ x >> 1;
}

uint32_t popcount_u64(uint64_t x) {
  x -= x >> 1 & 0x5555555555555555;
  x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
  x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return x * 0x0101010101010101 >> 56;
}

int parity_u64(uint64_t x) { return __builtin_parityll(x); }

int trailing_zeros_u16(uint16_t x) { return x ? __builtin_ctz(x) : 16; }

_Bool has_zero_byte(uint64_t x) { return (x - 0x0101010101010101) & ~x & 0x8080808080808080; }

uint32_t spread_bits(uint16_t narrow) {
  uint32_t x = narrow;
  x = (x | x << 8) & 0x00ff00ff;
  x = (x | x << 4) & 0x0f0f0f0f;
  x = (x | x << 2) & 0x33333333;
  return (x | x << 1) & 0x55555555;
}

uint64_t extract_field(uint64_t x, uint8_t start, uint8_t length) {
  return x >> (start & 63) & (((uint64_t)1 << (length & 63)) - 1);
}

int32_t sign_extend(uint32_t x, uint32_t unused) {
  return (int32_t)(x << (unused & 31)) >> (unused & 31);
}
