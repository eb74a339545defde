// Vectors in memory, which must be aligned.
#include <stdint.h>

typedef int32_t i32x4 __attribute__((vector_size(16)));

void vector_store(i32x4* p, const i32x4* q) {
  p[0] += q[0];
  p[1] ^= q[1] << 1;
}
