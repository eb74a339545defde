#include <stdio.h>

#include "abi.h"

Pair swap(Pair pair) { return (Pair){pair.b, pair.a}; }
Mixed scale(Mixed mixed, float by) { return (Mixed){mixed.x * by, -mixed.n}; }
Floats rotate(Floats floats) { return (Floats){floats.y, floats.z, floats.x}; }

Large shift(int by, Large large, Odd odd) {
  for (int at = 0; at < 9; at++) large.items[at] += by + odd.bytes[at % 3];
  return large;
}

signed char narrow(signed char a, unsigned short b, _Bool c) { return c ? a - b : a; }

__int128 wide(int a, int b, int c, int d, int e, __int128 f, long g, __int128 h) {
  return (f * g + a + b + c + d + e) / h << (a & 7);
}

double many(double a, double b, double c, double d, double e, double f, double g, double h, float i,
            long j, Lanes k) {
  return a - b + c - d + e - f + g - h + i * j + SQUARED(k, 2);
}

double total(const char* kinds, ...) {
  va_list list, again;
  va_start(list, kinds);
  va_copy(again, list);
  double sum = va_arg(again, int);
  for (; *kinds; kinds++) {
    if (*kinds == 'i') sum += va_arg(list, int);
    if (*kinds == 'd') sum *= va_arg(list, double);
    if (*kinds == 'm') sum -= va_arg(list, Mixed).n;
    if (*kinds == 'l') sum += va_arg(list, Large).items[8];
  }
  va_end(again);
  va_end(list);
  return sum;
}

int listed(char* into, const char* format, va_list list) { return vsprintf(into, format, list); }

long back(long (*callback)(long, long, long, long, long, long, long, long)) {
  return callback(1, 2, 3, 4, 5, 6, 7, 8) + 1;
}

_Thread_local long counter = 40;
long count(void) { return ++counter; }
