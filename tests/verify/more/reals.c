// Scalar floating point.
#include <stdint.h>

typedef struct {
  double real, imaginary;
} Complex;

float interpolate(float a, float b, float t) { return a + (b - a) * t; }

double cubic(double x) { return ((0.125 * x - 1.5) * x + 3.25) * x + 7; }

double halve(double x) { return x / 2; }

float twice(float x) { return x * 2; }

float clamp_to_unit(float x) { return x < 0 ? 0 : x > 1 ? 1 : x; }

double with_sign(double x, double y) { return __builtin_copysign(__builtin_fabs(x) + 1, -y); }

int compare_reals(double x, double y) { return x < y ? -1 : x > y ? 1 : x == y ? 0 : 2; }

int32_t truncate_or_zero(double x) { return x > -1e9 && x < 1e9 ? (int32_t)x : 0; }

double unit_interval(uint64_t x) { return (int64_t)(x >> 11) * 0x1p-53; }

float from_u32(uint32_t x) { return x; }

float inverse_root(float x) {
  union {
    float real;
    uint32_t bits;
  } u = {x};
  u.bits = 0x5f3759df - (u.bits >> 1);
  return u.real * (1.5f - 0.5f * x * u.real * u.real);
}

Complex complex_product(Complex a, Complex b) {
  return (Complex){a.real * b.real - a.imaginary * b.imaginary,
                   a.real * b.imaginary + a.imaginary * b.real};
}
