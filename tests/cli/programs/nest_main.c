#include <stdio.h>

#include "nest.h"

static double a[SIZE][SIZE], b[SIZE][SIZE], c[SIZE][SIZE];

int main(void) {
  for (int i = 0; i < SIZE; i++) {
    for (int j = 0; j < SIZE; j++) {
      a[i][j] = 1.0 / (1 + i + j);
      b[i][j] = 0.1 * (i - j);
    }
  }
  multiply(SIZE, c, a, b);
  double sum = 0;
  for (int i = 0; i < SIZE; i++) sum += c[i][i] - c[i][SIZE - 1 - i];
  printf("%a\n", sum);
}
