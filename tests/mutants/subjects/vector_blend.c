// Integer vectors in registers.
#include <stdint.h>

typedef int32_t i32x4 __attribute__((vector_size(16)));

i32x4 vector_blend(i32x4 x, i32x4 y) {
  i32x4 greater = x > y;
  return ((x & greater) | (y >> 3 & ~greater)) + (i32x4){1, 2, 3, 4};
}
