// The sieve of Eratosthenes, up to limits drawn from the seed.
// tune: 3000000 42 1
// time: 5100000 70 2

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t next_random(uint64_t* state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*state >> 32);
}

static void sieve(bool* is_prime, size_t limit) {
  for (size_t i = 0; i <= limit; i++) is_prime[i] = i >= 2;
  for (size_t p = 2; p * p <= limit; p++) {
    if (!is_prime[p]) continue;
    for (size_t multiple = p * p; multiple <= limit; multiple += p) is_prime[multiple] = false;
  }
}

static size_t count_primes(const bool* is_prime, size_t limit, uint64_t* sum) {
  size_t count = 0;
  for (size_t i = 0; i <= limit; i++) {
    if (is_prime[i]) {
      count++;
      *sum += i;
    }
  }
  return count;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s LIMIT ROUNDS SEED\n", argv[0]);
    return 2;
  }
  size_t base = strtoul(argv[1], NULL, 10);
  int rounds = atoi(argv[2]);
  uint64_t seed = strtoull(argv[3], NULL, 10);

  bool* is_prime = malloc((base + 1000) * sizeof(bool));
  if (!is_prime) return 1;

  size_t count = 0;
  uint64_t sum = 0;
  for (int i = 0; i < rounds; i++) {
    size_t limit = base + next_random(&seed) % 1000;
    sieve(is_prime, limit);
    count += count_primes(is_prime, limit, &sum);
  }

  printf("%zu %" PRIu64 "\n", count, sum);
  free(is_prime);
  return 0;
}
