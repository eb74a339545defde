// The 0/1 knapsack problem, with one row of the table updated from the top down.
// tune: 1500 45000 1
// time: 2300 77001 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct item {
  int weight;
  int value;
};

static uint32_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

void knapsack(const struct item* items, int count, int capacity, int* best) {
  for (int w = 0; w <= capacity; w++) best[w] = 0;
  for (int i = 0; i < count; i++) {
    for (int w = capacity; w >= items[i].weight; w--) {
      int with_item = best[w - items[i].weight] + items[i].value;
      if (with_item > best[w]) best[w] = with_item;
    }
  }
}

static uint64_t hash(const int* values, size_t count) {
  uint64_t h = 0xcbf29ce484222325;
  for (size_t i = 0; i < count; i++) h = (h ^ values[i]) * 0x100000001b3;
  return h;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s ITEMS CAPACITY SEED\n", argv[0]);
    return 2;
  }
  int count = atoi(argv[1]);
  int capacity = atoi(argv[2]);
  uint64_t seed = strtoull(argv[3], NULL, 10);

  struct item* items = malloc(count * sizeof *items);
  int* best = malloc((capacity + 1) * sizeof *best);
  if (!items || !best) return 1;
  for (int i = 0; i < count; i++) {
    items[i].weight = 1 + (int)(next_random(&seed) % 1000);
    items[i].value = 1 + (int)(next_random(&seed) % 5000);
  }

  knapsack(items, count, capacity, best);

  printf("%d %016" PRIx64 "\n", best[capacity], hash(best, capacity + 1));
  free(items);
  free(best);
  return 0;
}
