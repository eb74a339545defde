// Jacobi relaxation of Laplace's equation, on static 2-D arrays.
// tune: 800 1
// time: 2400 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROWS 600
#define COLUMNS 750

static double grid[ROWS][COLUMNS];
static double next[ROWS][COLUMNS];

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

static void relax(int sweeps) {
  for (int sweep = 0; sweep < sweeps; sweep++) {
    for (int i = 1; i < ROWS - 1; i++)
      for (int j = 1; j < COLUMNS - 1; j++)
        next[i][j] = 0.25 * (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]);
    for (int i = 1; i < ROWS - 1; i++)
      for (int j = 1; j < COLUMNS - 1; j++) grid[i][j] = next[i][j];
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
    fprintf(stderr, "usage: %s SWEEPS SEED\n", argv[0]);
    return 2;
  }
  int sweeps = atoi(argv[1]);
  uint64_t seed = strtoull(argv[2], NULL, 10);

  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) grid[i][j] = 100.0 * uniform(&seed);

  relax(sweeps);

  uint64_t result = 0;
  for (int i = 0; i < ROWS; i++) result = hash(result, grid[i], COLUMNS);
  printf("%016" PRIx64 "\n", result);
  return 0;
}
