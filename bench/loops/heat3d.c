// Explicit steps of the 3-D heat equation, with VLA parameters and the loops in Fortran's order.
// tune: 90 101 110 40 1
// time: 123 107 94 90 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

static void step(int nx, int ny, int nz, double r, double u[nx][ny][nz], double v[nx][ny][nz]) {
  for (int k = 1; k < nz - 1; k++) {
    for (int j = 1; j < ny - 1; j++) {
      for (int i = 1; i < nx - 1; i++) {
        v[i][j][k] =
            u[i][j][k] + r * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                              u[i][j][k - 1] + u[i][j][k + 1] - 6.0 * u[i][j][k]);
      }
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
  if (argc != 6) {
    fprintf(stderr, "usage: %s NX NY NZ STEPS SEED\n", argv[0]);
    return 2;
  }
  int nx = atoi(argv[1]);
  int ny = atoi(argv[2]);
  int nz = atoi(argv[3]);
  int steps = atoi(argv[4]);
  uint64_t seed = strtoull(argv[5], NULL, 10);

  double (*u)[ny][nz] = malloc(nx * sizeof *u);
  double (*v)[ny][nz] = malloc(nx * sizeof *v);
  if (!u || !v) return 1;
  for (int i = 0; i < nx; i++)
    for (int j = 0; j < ny; j++)
      for (int k = 0; k < nz; k++) u[i][j][k] = v[i][j][k] = 273.0 + 100.0 * uniform(&seed);

  for (int t = 0; t < steps; t++) {
    step(nx, ny, nz, 0.1, u, v);
    double (*old)[ny][nz] = u;
    u = v;
    v = old;
  }

  uint64_t result = 0;
  for (int i = 0; i < nx; i++)
    for (int j = 0; j < ny; j++) result = hash(result, u[i][j], nz);
  printf("%016" PRIx64 "\n", result);
  free(u);
  free(v);
  return 0;
}
