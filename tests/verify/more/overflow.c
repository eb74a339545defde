// Saturating and overflow-checked arithmetic.
#include <stdint.h>

uint8_t saturating_add_u8(uint8_t x, uint8_t y) { return x + y > 255 ? 255 : x + y; }

int16_t saturating_subtract_i16(int16_t x, int16_t y) {
  int32_t exact = x - y;
  return exact > INT16_MAX ? INT16_MAX : exact < INT16_MIN ? INT16_MIN : exact;
}

int32_t saturating_add_i32(int32_t x, int32_t y) {
  if (y > 0 && x > INT32_MAX - y) return INT32_MAX;
  if (y < 0 && x < INT32_MIN - y) return INT32_MIN;
  return x + y;
}

uint64_t saturating_subtract_u64(uint64_t x, uint64_t y) { return x > y ? x - y : 0; }

uint32_t saturating_product_u32(uint32_t x, uint32_t y) {
  uint64_t exact = (uint64_t)x * y;
  return exact > UINT32_MAX ? UINT32_MAX : exact;
}

uint8_t clamp_to_byte(int32_t x) { return x & ~255 ? ~x >> 31 : x; }

_Bool checked_add_i64(int64_t x, int64_t y, int64_t* sum) {
  return __builtin_add_overflow(x, y, sum);
}

int32_t checked_product_i32(int32_t x, int32_t y) {
  int32_t product;
  return __builtin_mul_overflow(x, y, &product) ? -1 : product;
}

uint64_t allocation_size(uint64_t count, uint64_t header) {
  uint64_t bytes;
  if (__builtin_mul_overflow(count, (uint64_t)24, &bytes)) return 0;
  return __builtin_add_overflow(bytes, header, &bytes) ? 0 : bytes;
}

_Bool product_overflows_by_division(uint64_t x, uint64_t y) { return x && x * y / x != y; }

int32_t add_or_trap(int32_t x, int32_t y) {
  int32_t sum;
  if (__builtin_add_overflow(x, y, &sum)) __builtin_trap();
  return sum;
}
