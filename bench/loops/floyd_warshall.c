// Shortest paths between all pairs of vertices, on a flat array with size_t indices.
// tune: 710 1
// time: 1010 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Small enough that the sum of two fits in an int.
#define UNREACHABLE 1000000000

static uint32_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

static void shortest_paths(int* distance, size_t n) {
  for (size_t k = 0; k < n; k++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++)
        if (distance[i * n + k] + distance[k * n + j] < distance[i * n + j])
          distance[i * n + j] = distance[i * n + k] + distance[k * n + j];
}

static uint64_t hash(const int* values, size_t count) {
  uint64_t h = 0xcbf29ce484222325;
  for (size_t i = 0; i < count; i++) h = (h ^ values[i]) * 0x100000001b3;
  return h;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s VERTICES SEED\n", argv[0]);
    return 2;
  }
  size_t n = strtoul(argv[1], NULL, 10);
  uint64_t seed = strtoull(argv[2], NULL, 10);

  int* distance = malloc(n * n * sizeof(int));
  if (!distance) return 1;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++) {
      int has_edge = next_random(&seed) % 10 == 0;
      distance[i * n + j] = has_edge ? 1 + (int)(next_random(&seed) % 1000) : UNREACHABLE;
    }
    distance[i * n + i] = 0;
  }

  shortest_paths(distance, n);

  printf("%016" PRIx64 "\n", hash(distance, n * n));
  free(distance);
  return 0;
}
