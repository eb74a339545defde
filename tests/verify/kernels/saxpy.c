// Four steps of x = a * x + y on integers.
#include <stdint.h>

void saxpy(uint32_t* restrict x, const uint32_t* restrict y, uint32_t a, uint64_t i) {
  x[i] = a * x[i] + y[i];
  x[i + 1] = a * x[i + 1] + y[i + 1];
  x[i + 2] = a * x[i + 2] + y[i + 2];
  x[i + 3] = a * x[i + 3] + y[i + 3];
}
