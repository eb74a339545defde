// The overflow flag.
#include <stdint.h>

int64_t saturate(int64_t x, int64_t y) {
  int64_t sum;
  if (__builtin_add_overflow(x, y, &sum)) return x < 0 ? INT64_MIN : INT64_MAX;
  return sum;
}
