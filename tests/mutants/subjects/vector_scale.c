// Vectors of floats, and a shuffle.
#include <stdint.h>

typedef float f32x4 __attribute__((vector_size(16)));

f32x4 vector_scale(f32x4 x, f32x4 y) { return __builtin_shufflevector(x, x, 1, 0, 3, 2) * y; }
