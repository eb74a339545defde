// A nest that Polly gets wrong when it runs on several of its loops, and may rewrite scalars.
#include <stdint.h>
#include <stdio.h>

#define OVER(dividend, divisor) \
  ({                            \
    uint64_t by = (divisor);    \
    by ? (dividend) / by : 1;   \
  })

static int clamp(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

__attribute__((noinline)) uint32_t stacked(size_t n, size_t w, uint64_t* a, uint64_t* b,
                                           uint64_t* c) {
  uint32_t most = 0;
  for (size_t i = 2; i < n; i++) {
    for (size_t j = 0; j < n; j += 2) {
      uint64_t step = b[i * w + j] - b[(i + 1) * w + i];
      for (size_t k = 0; k < n; k++) {
        if (w > 30) {
          uint32_t next = (uint32_t)(i + 1 == n - 2) + k;
          if (next > most) most = next;
          a[i * w + j] += OVER(a[i * w + j] - c[j * w * 3 + 1], b[(i + 2) * w + k] | step);
        } else {
          a[i * w + j] = 1;
          a[i * w + j] += OVER(b[i * w + clamp((int)k + 1, n)] + a[i * w + j],
                               c[(j * w + k) * 3 + 2] | b[i * w + (70 - k)]);
        }
      }
    }
  }
  return most;
}

int main(void) {
  enum { SPAN = 20000 };
  static uint64_t arena[3 * SPAN];
  uint64_t hash = 0;
  for (int w = 1; w < 70; w += 7) {
    for (int n = 3; n < 70; n += 9) {
      for (int at = 0; at < 3 * SPAN; at++) arena[at] = at * 13 % 251;
      hash += stacked(n, w, arena, arena + SPAN, arena + 2 * SPAN);
      for (int at = 0; at < SPAN; at++) hash = hash * 31 + arena[at];
    }
  }
  printf("%llx\n", (unsigned long long)hash);
}
