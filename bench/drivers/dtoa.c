#include <math.h>
#include <reent.h>

#include "common.h"

static void convert(double value) {
  for (int mode = 0; mode <= 4; mode++) {
    int point, sign;
    char* end;
    char* digits = _dtoa_r(_REENT, value, mode, (int)(draw() % 26) - 3, &point, &sign, &end);
    printf("%s %d %d %d\n", digits, point, sign, (int)(end - digits));
  }
}

int main(void) {
  const double edges[] = {0, -0.0, INFINITY, NAN, 5e-324, 0x1p-1022, 1e23, 9.5, 0.95, 999999.5};
  for (int i = 0; i < 10 * COUNT(edges); i++) convert(edges[i % COUNT(edges)]);
  for (int i = 0; i < 1000; i++) {
    convert(draw_double());
    convert(draw() % 100000 / 8.0);
    convert(ldexp(1, 2 * i - 1000));
  }
}
