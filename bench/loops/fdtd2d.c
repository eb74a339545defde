// Maxwell's equations on a 2-D Yee grid, on global float arrays with the loops in Fortran's order.
// tune: 130 1
// time: 370 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NX 700
#define NY 500

float ez[NX][NY], hx[NX][NY], hy[NX][NY];
float permittivity[NX][NY];

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

void update_magnetic(float courant) {
  int i, j;
  for (j = 0; j < NY - 1; j++)
    for (i = 0; i < NX; i++) hx[i][j] -= courant * (ez[i][j + 1] - ez[i][j]);
  for (j = 0; j < NY; j++)
    for (i = 0; i < NX - 1; i++) hy[i][j] += courant * (ez[i + 1][j] - ez[i][j]);
}

void update_electric(float courant) {
  int i, j;
  for (j = 1; j < NY - 1; j++)
    for (i = 1; i < NX - 1; i++)
      ez[i][j] +=
          courant / permittivity[i][j] * (hy[i][j] - hy[i - 1][j] - hx[i][j] + hx[i][j - 1]);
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
  if (argc != 3) {
    fprintf(stderr, "usage: %s STEPS SEED\n", argv[0]);
    return 2;
  }
  int steps = atoi(argv[1]);
  uint64_t seed = strtoull(argv[2], NULL, 10);

  for (int i = 1; i < NX - 1; i++) {
    for (int j = 1; j < NY - 1; j++) {
      ez[i][j] = (float)(uniform(&seed) - 0.5);
      permittivity[i][j] = (float)(1.0 + 3.0 * uniform(&seed));
    }
  }

  for (int t = 0; t < steps; t++) {
    update_magnetic(0.5f);
    update_electric(0.5f);
  }

  uint64_t result = 0;
  for (int i = 0; i < NX; i++) {
    result = hash(result, ez[i], NY);
    result = hash(result, hx[i], NY);
    result = hash(result, hy[i], NY);
  }
  printf("%016" PRIx64 "\n", result);
  return 0;
}
