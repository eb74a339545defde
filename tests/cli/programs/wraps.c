// Loops with a counter that wraps at 4 and one that does not wrap. LLVM's vectorizer mixes them up.
#include <stdio.h>
#include <string.h>

#define KERNEL(name, ...)                                                                        \
  __attribute__((noinline)) void name(long* restrict to, const long* from, long n, unsigned j) { \
    __VA_ARGS__;                                                                                 \
  }

KERNEL(nested, for (int i = 0; i < n; i++) to[j + (unsigned)i % 4] += 1)
KERNEL(apart, for (long i = 0; i < n; i++) to[j + (unsigned)i] = from[i % 4])
KERNEL(reversed, for (long i = 0; i < n; i++) to[i % 4] += from[j + (unsigned)i])
KERNEL(counted, for (unsigned i = j; i < n; i++) to[i - j] = from[(unsigned char)(i - j)])

int main(void) {
  void (*kernels[])(long*, const long*, long, unsigned) = {nested, apart, reversed, counted};
  static long to[600], from[600];
  for (int at = 0; at < 600; at++) from[at] = at * at;
  for (int which = 0; which < 4; which++) {
    memset(to, 0, sizeof to);
    kernels[which](to, from, 512, 1);
    unsigned long hash = 0;
    for (int at = 0; at < 600; at++) hash = hash * 31 + to[at];
    printf("%lx\n", hash);
  }
}
