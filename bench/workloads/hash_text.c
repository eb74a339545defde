// Usage: program ROUNDS TEXT...
// Hashes each text with XXH32, XXH64 and XXH3: by word and by line, as the keys of a table; by
// block, as a file system does; and as a stream.
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "common.h"

enum { kBlockRounds = 8, kStreamPiece = 1500 };

// Where each piece of a text ends. Found once, so that the rounds only hash.
typedef struct {
  int* ends;
  int count;
} Cuts;

static Cuts cut_after(Bytes text, const char* separators) {
  Cuts cuts = {.ends = malloc(sizeof(int) * (text.size + 1))};
  for (int at = 0; at < text.size;) {
    at += (int)strcspn((char*)text.data + at, separators) + 1;
    cuts.ends[cuts.count++] = at < text.size ? at : text.size;
  }
  return cuts;
}

// Blocks of 256 bytes to 32 KiB.
static Cuts cut_blocks(Bytes text) {
  Cuts cuts = {.ends = malloc(sizeof(int) * (text.size + 1))};
  for (int at = 0; at < text.size;) {
    at += 256 << cuts.count % 8;
    cuts.ends[cuts.count++] = at < text.size ? at : text.size;
  }
  return cuts;
}

static uint64_t hash_pieces(uint64_t sum, Bytes text, Cuts cuts, uint32_t seed) {
  for (int i = 0, start = 0; i < cuts.count; start = cuts.ends[i++]) {
    const uint8_t* piece = text.data + start;
    size_t size = cuts.ends[i] - start;
    sum = mix(sum, XXH32(piece, size, seed));
    sum = mix(sum, XXH64(piece, size, seed));
    sum = mix(sum, XXH3_64bits_withSeed(piece, size, seed));
    XXH128_hash_t wide = XXH3_128bits(piece, size);
    sum = mix(mix(sum, wide.low64), wide.high64);
  }
  return sum;
}

static uint64_t hash_stream(uint64_t sum, Bytes text, uint32_t seed) {
  XXH32_state_t narrow;
  XXH64_state_t wide;
  XXH3_state_t third;
  XXH32_reset(&narrow, seed);
  XXH64_reset(&wide, seed);
  XXH3_INITSTATE(&third);
  XXH3_64bits_reset_withSeed(&third, seed);
  for (int at = 0; at < text.size; at += kStreamPiece) {
    int size = text.size - at < kStreamPiece ? text.size - at : kStreamPiece;
    XXH32_update(&narrow, text.data + at, size);
    XXH64_update(&wide, text.data + at, size);
    XXH3_64bits_update(&third, text.data + at, size);
  }
  return mix(mix(mix(sum, XXH32_digest(&narrow)), XXH64_digest(&wide)), XXH3_64bits_digest(&third));
}

int main(int count, char** arguments) {
  require(count > 2, arguments[0], "needs a number of rounds and a text");
  uint32_t rounds = strtoul(arguments[1], NULL, 10);
  keep_heap();
  for (int i = 2; i < count; i++) {
    Bytes text = read_file(arguments[i]);
    Cuts words = cut_after(text, " \n");
    Cuts lines = cut_after(text, "\n");
    Cuts blocks = cut_blocks(text);
    uint64_t sum = 0;
    for (uint32_t round = 0; round < rounds; round++) {
      sum = hash_pieces(sum, text, words, round);
      sum = hash_pieces(sum, text, lines, round);
      for (uint32_t seed = round * kBlockRounds; seed < (round + 1) * kBlockRounds; seed++) {
        sum = hash_stream(hash_pieces(sum, text, blocks, seed), text, seed);
      }
    }
    print_sum(arguments[i], sum);
    free(blocks.ends);
    free(lines.ends);
    free(words.ends);
    free(text.data);
  }
}
