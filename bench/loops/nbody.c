// Gravity between all pairs of bodies, on an array of structs.
// tune: 700 120 1
// time: 1100 140 2

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SOFTENING 0.01

typedef struct {
  double position[3];
  double velocity[3];
  double mass;
} Body;

static double uniform(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (double)(*state >> 11) * 0x1p-53;
}

static void advance(Body* bodies, int n, double dt) {
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      if (j == i) continue;
      double dx = bodies[j].position[0] - bodies[i].position[0];
      double dy = bodies[j].position[1] - bodies[i].position[1];
      double dz = bodies[j].position[2] - bodies[i].position[2];
      double squared = dx * dx + dy * dy + dz * dz + SOFTENING;
      double pull = bodies[j].mass / (squared * sqrt(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    bodies[i].velocity[0] += dt * ax;
    bodies[i].velocity[1] += dt * ay;
    bodies[i].velocity[2] += dt * az;
  }
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) bodies[i].position[k] += dt * bodies[i].velocity[k];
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
    fprintf(stderr, "usage: %s BODIES STEPS SEED\n", argv[0]);
    return 2;
  }
  int n = atoi(argv[1]);
  int steps = atoi(argv[2]);
  uint64_t seed = strtoull(argv[3], NULL, 10);

  Body* bodies = malloc(n * sizeof(Body));
  if (!bodies) return 1;
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 3; k++) {
      bodies[i].position[k] = 2 * uniform(&seed) - 1;
      bodies[i].velocity[k] = uniform(&seed) - 0.5;
    }
    bodies[i].mass = (0.5 + uniform(&seed)) / n;
  }

  for (int step = 0; step < steps; step++) advance(bodies, n, 0.01);

  uint64_t result = 0;
  for (int i = 0; i < n; i++) {
    result = hash(result, bodies[i].position, 3);
    result = hash(result, bodies[i].velocity, 3);
  }
  printf("%016" PRIx64 "\n", result);
  free(bodies);
  return 0;
}
