// Two callees that run equally long, one of a few instructions and one of many.
#include <stdio.h>

#define STIR(value) value = (value ^ value >> 7) * 31 + 5;
#define EIGHT_TIMES(statement) \
  statement statement statement statement statement statement statement statement

static unsigned short_loop(unsigned value, int rounds) {
  while (rounds-- && value != 0) STIR(value);
  return value;
}

static unsigned long_loop(unsigned value, int rounds) {
  while (rounds-- && value != 0) {
    EIGHT_TIMES(STIR(value) STIR(value))
  }
  return value;
}

int main(int argc, char** argv) {
  unsigned sum = 0;
  for (unsigned at = 1; at < 1000; at++)
    sum += short_loop(at, argc * 1600) + long_loop(at, argc * 100);
  printf("%u\n", sum);
}
