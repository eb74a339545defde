#include <stdio.h>

#include "abi.h"

static void say(const char* format, ...) {
  char text[200];
  va_list list;
  va_start(list, format);
  listed(text, format, list);
  va_end(list);
  puts(text);
}

static long digits(long a, long b, long c, long d, long e, long f, long g, long h) {
  return ((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h;
}

int main(void) {
  Pair pair = swap((Pair){1, -2});
  Mixed mixed = scale((Mixed){1.5, 3}, 4);
  Floats floats = rotate((Floats){1, 2, 3});
  Large large = shift(5, (Large){{1, 2, 3, 4, 5, 6, 7, 8, 9}, "ab"}, (Odd){{1, -2, 3}});
  __int128 number = wide(1, 2, 3, 4, 5, (__int128)77 << 70, -9, 1000003);
  say("%ld %ld %g %d %g %g %g", pair.a, pair.b, mixed.x, mixed.n, floats.x, floats.y, floats.z);
  say("%ld %ld %s %d", large.items[0], large.items[7], large.tail, narrow(-3, 65535, 1));
  say("%lx %lx %ld", (long)(number >> 64), (long)number, back(digits));
  say("%g", many(1, 2, 3, 4, 5, 6, 7, 8, 0.5, 6, (Lanes){1, 2, 3, 4}));
  say("%g", total("idmliiiiiddddddddd", 1, 2.5, mixed, large, 2, 3, 4, 5, 6, 1.1, 1.2, 1.3, 1.4,
                  1.5, 1.6, 1.7, 1.8, 1.9));
  counter += 1;
  say("%ld", count());
}
