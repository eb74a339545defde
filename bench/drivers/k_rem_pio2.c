#include <math.h>

#include "common.h"

int __kernel_rem_pio2(double* x, double* y, int exponent, int count, int precision,
                      const int32_t* table);

int main(void) {
  // Only large arguments reach the unit. The first is the double nearest to a multiple of pi/2.
  print_bits(cos(0x1.6ac5b262ca1ffp+849));
  for (int i = 0; i < 2000; i++) {
    print_bits(sin(ldexp(draw(), i % 990)));
    print_bits(tan(M_PI_2 * draw()));
    putchar('\n');
  }
  // The library asks for one precision only. For the others, any digits can stand for 2/pi.
  int32_t table[66];
  for (int i = 0; i < COUNT(table); i++) table[i] = draw() >> 8;
  for (int i = 0; i < 2000; i++) {
    double x[3], y[3] = {0};
    for (int j = 0; j < 3; j++) x[j] = draw() >> 8 | 1;
    printf("%d ", __kernel_rem_pio2(x, y, draw() % 900, 1 + i % 3, i % 4, table));
    print_digest("remainder", y, sizeof y);
  }
}
