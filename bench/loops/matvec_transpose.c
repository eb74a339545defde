// Power iteration on A'A, with VLA parameters; the product with A' walks down the columns.
// tune: 900 1100 85 1
// time: 1250 1030 170 2

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

void multiply(int m, int n, double a[m][n], const double x[n], double y[m]) {
  for (int i = 0; i < m; i++) {
    y[i] = 0;
    for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j];
  }
}

void multiply_transposed(int m, int n, double a[m][n], const double y[m], double x[n]) {
  for (int j = 0; j < n; j++) {
    x[j] = 0;
    for (int i = 0; i < m; i++) x[j] += a[i][j] * y[i];
  }
}

double normalize(int n, double x[n]) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * x[i];
  double norm = sqrt(sum);
  for (int i = 0; i < n; i++) x[i] /= norm;
  return norm;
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
  if (argc != 5) {
    fprintf(stderr, "usage: %s ROWS COLUMNS ITERATIONS SEED\n", argv[0]);
    return 2;
  }
  int m = atoi(argv[1]);
  int n = atoi(argv[2]);
  int iterations = atoi(argv[3]);
  uint64_t seed = strtoull(argv[4], NULL, 10);

  double (*a)[n] = malloc(m * sizeof *a);
  double* x = malloc(n * sizeof *x);
  double* y = malloc(m * sizeof *y);
  if (!a || !x || !y) return 1;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) a[i][j] = uniform(&seed) - 0.5;
  for (int j = 0; j < n; j++) x[j] = uniform(&seed);

  double eigenvalue = 0;
  for (int i = 0; i < iterations; i++) {
    multiply(m, n, a, x, y);
    multiply_transposed(m, n, a, y, x);
    eigenvalue = normalize(n, x);
  }

  printf("%a %016" PRIx64 "\n", eigenvalue, hash(0, x, n));
  free(a);
  free(x);
  free(y);
  return 0;
}
