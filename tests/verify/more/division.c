// Division, remainder and divisibility, by constants and then by variables.
#include <stdint.h>

uint8_t divide_u8_by_7(uint8_t x) { return x / 7; }

int8_t remainder_i8_by_10(int8_t x) { return x % 10; }

uint16_t remainder_u16_by_60(uint16_t x) { return x % 60; }

int16_t divide_i16_by_minus_3(int16_t x) { return x / -3; }

uint32_t divide_u32_by_7(uint32_t x) { return x / 7; }

uint32_t divide_u32_by_large(uint32_t x) { return x / 0x80000001; }

int32_t divide_i32_by_7(int32_t x) { return x / 7; }

int32_t remainder_i32_by_16(int32_t x) { return x % 16; }

int32_t remainder_i32_by_1000(int32_t x) { return x % 1000; }

uint64_t divide_u64_by_10(uint64_t x) { return x / 10; }

uint64_t divide_u64_by_7(uint64_t x) { return x / 7; }

uint64_t divide_u64_by_billion(uint64_t x) { return x / 1000000000; }

uint64_t remainder_u64_by_prime(uint64_t x) { return x % 1000000007; }

int64_t divide_i64_by_minus_100(int64_t x) { return x / -100; }

int64_t remainder_i64_by_86400(int64_t x) { return x % 86400; }

_Bool divisible_u32_by_6(uint32_t x) { return x % 6 == 0; }

_Bool divisible_i32_by_25(int32_t x) { return x % 25 == 0; }

_Bool divisible_u64_by_3(uint64_t x) { return x % 3 == 0; }

uint32_t hours_minutes_seconds(uint32_t t) {
  return t / 3600 % 24 << 16 | t / 60 % 60 << 8 | t % 60;
}

uint8_t divide_u8(uint8_t x, uint8_t y) { return y ? x / y : 0; }

uint32_t divide_rounding_up(uint32_t x, uint32_t y) { return y ? x / y + (x % y != 0) : 0; }

int32_t floor_remainder(int32_t x, int32_t y) {
  if (y <= 0) return 0;
  int32_t rest = x % y;
  return rest < 0 ? rest + y : rest;
}

uint64_t round_down_u64(uint64_t x, uint64_t step) { return step ? x / step * step : x; }

int64_t divide_i64(int64_t x, int64_t y) {
  return y == 0 || (x == INT64_MIN && y == -1) ? 0 : x / y;
}
