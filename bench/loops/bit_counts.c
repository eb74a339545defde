// Counts of set bits in an array of words, by shifts, by clearing, by table and by masks.
// tune: 50001 900 1
// time: 83003 1500 2

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned char bits_in_byte[256];

static uint32_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

static int count_by_shifts(uint32_t word) {
  int count = 0;
  for (int bit = 0; bit < 32; bit++) count += (word >> bit) & 1;
  return count;
}

static int count_by_clearing(uint32_t word) {
  int count = 0;
  while (word) {
    word &= word - 1;
    count++;
  }
  return count;
}

static int count_by_table(uint32_t word) {
  return bits_in_byte[word & 0xff] + bits_in_byte[(word >> 8) & 0xff] +
         bits_in_byte[(word >> 16) & 0xff] + bits_in_byte[word >> 24];
}

static int count_by_masks(uint32_t word) {
  word = (word & 0x55555555) + ((word >> 1) & 0x55555555);
  word = (word & 0x33333333) + ((word >> 2) & 0x33333333);
  word = (word & 0x0f0f0f0f) + ((word >> 4) & 0x0f0f0f0f);
  word = (word & 0x00ff00ff) + ((word >> 8) & 0x00ff00ff);
  return (int)((word & 0xffff) + (word >> 16));
}

// The Hamming distance from the key to all the words, once by each method.
static void add_distances(const uint32_t* words, unsigned n, uint32_t key, uint64_t totals[4]) {
  for (unsigned i = 0; i < n; i++) totals[0] += count_by_shifts(words[i] ^ key);
  for (unsigned i = 0; i < n; i++) totals[1] += count_by_clearing(words[i] ^ key);
  for (unsigned i = 0; i < n; i++) totals[2] += count_by_table(words[i] ^ key);
  for (unsigned i = 0; i < n; i++) totals[3] += count_by_masks(words[i] ^ key);
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s WORDS KEYS SEED\n", argv[0]);
    return 2;
  }
  unsigned n = atoi(argv[1]);
  int keys = atoi(argv[2]);
  uint64_t seed = strtoull(argv[3], NULL, 10);

  uint32_t* words = malloc(n * sizeof *words);
  if (!words) return 1;
  for (unsigned i = 0; i < n; i++) words[i] = next_random(&seed);
  for (int i = 1; i < 256; i++) bits_in_byte[i] = bits_in_byte[i / 2] + (i & 1);

  uint64_t totals[4] = {0};
  for (int i = 0; i < keys; i++) add_distances(words, n, next_random(&seed), totals);

  for (int i = 0; i < 4; i++) printf("%" PRIu64 "%c", totals[i], i < 3 ? ' ' : '\n');
  free(words);
  return 0;
}
