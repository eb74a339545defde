#include "nest.h"

// The inner loop walks down a column, so other orders are several times as fast.
void multiply(int n, double (*restrict c)[SIZE], double (*a)[SIZE], double (*b)[SIZE]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
