// LU decomposition with partial pivoting and a solve, on an array of row pointers.
// tune: 1270 1
// time: 1690 2

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

bool lu_decompose(double** a, int n, int* order) {
  for (int i = 0; i < n; i++) order[i] = i;
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k + 1; i < n; i++)
      if (fabs(a[i][k]) > fabs(a[pivot][k])) pivot = i;
    if (a[pivot][k] == 0.0) return false;

    double* row = a[k];
    a[k] = a[pivot];
    a[pivot] = row;
    int index = order[k];
    order[k] = order[pivot];
    order[pivot] = index;

    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
    }
  }
  return true;
}

void lu_solve(double** a, int n, const int* order, const double* b, double* x) {
  for (int i = 0; i < n; i++) {
    x[i] = b[order[i]];
    for (int j = 0; j < i; j++) x[i] -= a[i][j] * x[j];
  }
  for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++) x[i] -= a[i][j] * x[j];
    x[i] /= a[i][i];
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
  if (argc != 3) {
    fprintf(stderr, "usage: %s SIZE SEED\n", argv[0]);
    return 2;
  }
  int n = atoi(argv[1]);
  uint64_t seed = strtoull(argv[2], NULL, 10);

  double** a = malloc(n * sizeof(double*));
  double* b = malloc(n * sizeof(double));
  double* x = malloc(n * sizeof(double));
  int* order = malloc(n * sizeof(int));
  if (!a || !b || !x || !order) return 1;
  for (int i = 0; i < n; i++) {
    a[i] = malloc(n * sizeof(double));
    if (!a[i]) return 1;
    for (int j = 0; j < n; j++) a[i][j] = uniform(&seed) - 0.5;
    b[i] = uniform(&seed);
  }

  if (!lu_decompose(a, n, order)) {
    fprintf(stderr, "the matrix is singular; try another seed\n");
    return 1;
  }
  lu_solve(a, n, order, b, x);

  uint64_t result = hash(0, x, n);
  for (int i = 0; i < n; i++) {
    result = hash(result, a[i], n);
    free(a[i]);
  }
  printf("%016" PRIx64 "\n", result);
  free(a);
  free(b);
  free(x);
  free(order);
  return 0;
}
