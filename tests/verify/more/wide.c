// Products from limbs, sums of several words, and 128-bit integers.
#include <stdint.h>

typedef unsigned __int128 u128;

uint64_t product_from_16_bit_limbs(uint32_t x, uint32_t y) {
  uint32_t x0 = x & 0xffff, x1 = x >> 16, y0 = y & 0xffff, y1 = y >> 16;
  return x0 * y0 + (((uint64_t)(x0 * y1) + x1 * y0) << 16) + ((uint64_t)(x1 * y1) << 32);
}

uint64_t high_product_from_32_bit_limbs(uint64_t x, uint64_t y) {
  uint64_t x0 = (uint32_t)x, x1 = x >> 32, y0 = (uint32_t)y, y1 = y >> 32;
  uint64_t middle = (x0 * y0 >> 32) + (uint32_t)(x1 * y0) + x0 * y1;
  return x1 * y1 + (x1 * y0 >> 32) + (middle >> 32);
}

uint64_t low_product_from_32_bit_limbs(uint64_t x, uint64_t y) {
  uint32_t x0 = x, x1 = x >> 32, y0 = y, y1 = y >> 32;
  return (uint64_t)x0 * y0 + ((uint64_t)(x0 * y1 + x1 * y0) << 32);
}

int32_t fixed_point_product(int32_t x, int32_t y) { return ((int64_t)x * y + 0x8000) >> 16; }

int64_t signed_high_product(int64_t x, int64_t y) { return (__int128)x * y >> 64; }

u128 multiply_add_carry(uint64_t x, uint64_t y, uint64_t sum, uint64_t carry) {
  return (u128)x * y + sum + carry;
}

u128 product_u128(u128 x, u128 y) { return x * y; }

u128 shift_u128(u128 x, uint32_t n) { return x << (n & 127); }

_Bool less_i128(__int128 x, __int128 y) { return x < y; }

uint64_t add_192_bits(uint64_t* restrict x, const uint64_t* restrict y) {
  u128 sum = (u128)x[0] + y[0];
  x[0] = sum;
  sum = (sum >> 64) + x[1] + y[1];
  x[1] = sum;
  sum = (sum >> 64) + x[2] + y[2];
  x[2] = sum;
  return sum >> 64;
}

u128 subtract_with_borrow(uint64_t x0, uint64_t x1, uint64_t y0, uint64_t y1) {
  return (u128)(x1 - y1 - (x0 < y0)) << 64 | (x0 - y0);
}

uint64_t product_modulo_mersenne(uint64_t x, uint64_t y) {
  const uint64_t prime = ((uint64_t)1 << 61) - 1;
  u128 product = (u128)(x & prime) * (y & prime);
  uint64_t sum = ((uint64_t)product & prime) + (uint64_t)(product >> 61);
  return sum >= prime ? sum - prime : sum;
}
