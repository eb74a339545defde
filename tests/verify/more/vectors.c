// Unrolled code, which compilers turn into vector instructions.
#include <stdint.h>

#define FOUR(STEP, first) STEP((first)), STEP((first + 1)), STEP((first + 2)), STEP((first + 3))
#define EIGHT(STEP) FOUR(STEP, 0), FOUR(STEP, 4)
#define SIXTEEN(STEP) EIGHT(STEP), FOUR(STEP, 8), FOUR(STEP, 12)

#define ADD(i) x[i] += y[i]
void add_eight(uint32_t* restrict x, const uint32_t* restrict y) { EIGHT(ADD); }

void add_four_overlapping(uint32_t* x, const uint32_t* y) { FOUR(ADD, 0); }

#define AVERAGE(i) x[i] = (x[i] + y[i] + 1) >> 1
void average_sixteen(uint8_t* restrict x, const uint8_t* restrict y) { SIXTEEN(AVERAGE); }

#define CLAMP(i) x[i] = y[i] < -100 ? -100 : y[i] > 100 ? 100 : y[i]
void clamp_eight(int16_t* restrict x, const int16_t* restrict y) { EIGHT(CLAMP); }

#define WIDEN(i) x[i] = y[i] * 3 + i
void widen_eight(int32_t* restrict x, const int8_t* restrict y) { EIGHT(WIDEN); }

#define REVERSE(i) x[i] = y[15 - i]
void reverse_sixteen(uint8_t* restrict x, const uint8_t* restrict y) { SIXTEEN(REVERSE); }

#define PRODUCT(i) sum += x[i] * y[i]
uint32_t dot_eight(const int16_t* x, const int16_t* y) {
  uint32_t sum = 0;
  EIGHT(PRODUCT);
  return sum;
}

#define DISTANCE(i) sum += __builtin_abs(x[i] - y[i])
int distance_sixteen(const uint8_t* x, const uint8_t* y) {
  int sum = 0;
  SIXTEEN(DISTANCE);
  return sum;
}

#define TRANSPOSE(i) x[i] = y[i % 4 * 4 + i / 4]
void transpose(uint32_t* restrict x, const uint32_t* restrict y) { SIXTEEN(TRANSPOSE); }

#define SCALE(i) x[i] = a * y[i] + x[i]
void scale_four(float* restrict x, const float* restrict y, float a) { FOUR(SCALE, 0); }
