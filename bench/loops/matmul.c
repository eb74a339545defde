// Repeated matrix product in textbook order, on flat arrays.
// tune: 410 390 3 1
// time: 530 570 3 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

static void multiply(int n, int m, int p, const double* a, const double* b, double* c) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < p; j++) {
      c[i * p + j] = 0.0;
      for (int k = 0; k < m; k++) c[i * p + j] += a[i * m + k] * b[k * p + j];
    }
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
  if (argc != 5) {
    fprintf(stderr, "usage: %s ROWS COLUMNS PRODUCTS SEED\n", argv[0]);
    return 2;
  }
  int rows = atoi(argv[1]);
  int columns = atoi(argv[2]);
  int products = atoi(argv[3]);
  uint64_t seed = strtoull(argv[4], NULL, 10);

  double* a = malloc(sizeof(double) * rows * columns);
  double* b = malloc(sizeof(double) * columns * columns);
  double* c = malloc(sizeof(double) * rows * columns);
  if (!a || !b || !c) return 1;
  for (int i = 0; i < rows * columns; i++) a[i] = uniform(&seed) - 0.5;
  for (int i = 0; i < columns * columns; i++) b[i] = uniform(&seed) - 0.5;

  for (int i = 0; i < products; i++) {
    multiply(rows, columns, columns, a, b, c);
    double* product = c;
    c = a;
    a = product;
  }

  printf("%016" PRIx64 "\n", hash(0, a, (size_t)rows * columns));
  free(a);
  free(b);
  free(c);
  return 0;
}
