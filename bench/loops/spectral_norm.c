// Spectral norm of a matrix given by a formula, by the power method from a random vector.
// tune: 1900 20 1
// time: 2750 27 2

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

static double entry(int i, int j) { return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1); }

static void times(int n, const double* in, double* out) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++) sum += entry(i, j) * in[j];
    out[i] = sum;
  }
}

static void times_transposed(int n, const double* in, double* out) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++) sum += entry(j, i) * in[j];
    out[i] = sum;
  }
}

static uint64_t hash(uint64_t h, const double* values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t bits;
    memcpy(&bits, &values[i], sizeof bits);
    h = (h ^ bits) * 0x9e3779b97f4a7c15;
    h ^= h >> 32;
  }
  return h;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s SIZE ITERATIONS SEED\n", argv[0]);
    return 2;
  }
  int n = atoi(argv[1]);
  int iterations = atoi(argv[2]);
  uint64_t seed = strtoull(argv[3], NULL, 10);

  double* u = malloc(n * sizeof(double));
  double* v = malloc(n * sizeof(double));
  if (!u || !v) return 1;
  for (int i = 0; i < n; i++) u[i] = 0.5 + uniform(&seed);

  double norm = 0;
  for (int iteration = 0; iteration < iterations; iteration++) {
    times(n, u, v);
    times_transposed(n, v, u);
    double uu = 0, vv = 0;
    for (int i = 0; i < n; i++) {
      uu += u[i] * u[i];
      vv += v[i] * v[i];
    }
    norm = sqrt(uu / vv);
  }

  printf("%a %016" PRIx64 "\n", norm, hash(0, u, n));
  free(u);
  free(v);
  return 0;
}
