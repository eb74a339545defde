// Small routines on float vectors: scaled sum, product, clamp, dot product and largest magnitude.
// tune: 5003 20000 1
// time: 9001 30000 2

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

void vector_axpy(float* y, float a, const float* x, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] += a * x[i];
}

void vector_multiply(float* out, const float* x, const float* y, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = x[i] * y[i];
}

void vector_scale(float* x, float a, size_t n) {
  for (size_t i = 0; i < n; i++) x[i] *= a;
}

void vector_clamp(float* x, float low, float high, size_t n) {
  for (size_t i = 0; i < n; i++) {
    if (x[i] < low) x[i] = low;
    if (x[i] > high) x[i] = high;
  }
}

float vector_dot(const float* x, const float* y, size_t n) {
  float sum = 0;
  for (size_t i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

float vector_largest(const float* x, size_t n) {
  float largest = 0;
  for (size_t i = 0; i < n; i++)
    if (fabsf(x[i]) > largest) largest = fabsf(x[i]);
  return largest;
}

static uint64_t hash(uint64_t h, const float* values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint32_t bits;
    memcpy(&bits, &values[i], sizeof bits);
    h = (h ^ bits) * 0x9e3779b97f4a7c15;
    h ^= h >> 32;
  }
  return h;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s LENGTH ROUNDS SEED\n", argv[0]);
    return 2;
  }
  size_t n = strtoul(argv[1], NULL, 10);
  int rounds = atoi(argv[2]);
  uint64_t seed = strtoull(argv[3], NULL, 10);

  float* x = malloc(n * sizeof(float));
  float* y = malloc(n * sizeof(float));
  float* z = calloc(n, sizeof(float));
  if (!x || !y || !z) return 1;
  for (size_t i = 0; i < n; i++) {
    x[i] = (float)(2 * uniform(&seed) - 1);
    y[i] = (float)(2 * uniform(&seed) - 1);
  }

  uint64_t result = 0;
  for (int i = 0; i < rounds; i++) {
    vector_axpy(y, (float)(uniform(&seed) - 0.5), x, n);
    vector_multiply(z, x, y, n);
    vector_clamp(z, -0.5f, 0.5f, n);
    vector_axpy(y, -0.1f, z, n);
    vector_scale(y, 1 / vector_largest(y, n), n);
    float dot = vector_dot(y, z, n);
    result = hash(result, &dot, 1);
  }

  printf("%016" PRIx64 "\n", hash(hash(result, y, n), z, n));
  free(x);
  free(y);
  free(z);
  return 0;
}
