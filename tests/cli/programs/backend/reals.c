// Floating point at its edges, and vectors.
#ifdef __SSE2__
#include <emmintrin.h>
#endif
#include <math.h>
#include <stdint.h>
#include <stdio.h>

typedef int16_t Shorts __attribute__((vector_size(16)));
typedef uint32_t Words __attribute__((vector_size(16)));

static volatile double values[] = {0, -0.0, 1, -2.5, 1e-310, 3e9, 1.5e19, INFINITY, NAN};

static void show(double value) { isnan(value) ? printf("nan ") : printf("%a ", value); }

__attribute__((noinline)) static void compare(double a, double b) {
  printf("%d%d%d%d%d%d%d%d ", a < b, a <= b, a == b, a != b, !(a > b), islessgreater(a, b),
         isunordered(a, b), fpclassify(a));
  show(a < b ? a : b), show(a >= b ? 2 : a), show(a == b ? b : -a), show(a * b - a);
  show(copysign(1, b + 1) * fabs(a)), show(sqrt(a)), show(floor(a)), show((float)a / (float)b);
  if (a >= 0 && a < 1.8e19) show((uint64_t)a + 1), show((float)(uint64_t)a), show((__int128)a);
  if (a >= 0 && a < 4e9) show((uint32_t)a);
  puts("");
}

__attribute__((noinline)) static Shorts mixed(Shorts a, Shorts b, int at) {
  Shorts c = (a * b >> 3) + (a > b) + a / (b | 1) +
             __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  c[at] = b[7 - at];
  c += __builtin_shufflevector(c, a, 7, 1, 9, 2, 2, 15, 0, 4) + (Shorts)((Words)a <= (Words)b);
#ifdef __SSE2__
  c = (Shorts)_mm_packs_epi32(_mm_madd_epi16((__m128i)c, (__m128i)a),
                              _mm_srli_si128((__m128i)c, 6));
#endif
  return c;
}

int main(void) {
  for (int first = 0; first < 9; first++) {
    for (int second = 0; second < 9; second++) compare(values[first], values[second]);
  }
  Shorts a = {1, -2, 30, -4, 50, 6, -70, 8};
  for (int at = 0; at < 8; at++) {
    Shorts c = mixed(a, a * a - 9, at);
    for (int lane = 0; lane < 8; lane++) printf("%d ", c[lane]);
  }
}
