// Hashes, and steps of random number generators.
#include <stdint.h>

#define ROTATE(x, n) ((x) << (n) | (x) >> (8 * sizeof(x) - (n)))

uint32_t murmur_finish(uint32_t h) {
  h = (h ^ h >> 16) * 0x85ebca6b;
  h = (h ^ h >> 13) * 0xc2b2ae35;
  return h ^ h >> 16;
}

uint32_t murmur_round(uint32_t h, uint32_t k) {
  k *= 0xcc9e2d51;
  h ^= ROTATE(k, 15) * 0x1b873593;
  return ROTATE(h, 13) * 5 + 0xe6546b64;
}

uint32_t fnv_four_bytes(const uint8_t* p) {
  uint32_t h = (2166136261u ^ p[0]) * 16777619;
  h = (h ^ p[1]) * 16777619;
  h = (h ^ p[2]) * 16777619;
  return (h ^ p[3]) * 16777619;
}

uint64_t shift_add_hash(uint64_t key) {
  key = ~key + (key << 21);
  key ^= key >> 24;
  key += (key << 3) + (key << 8);
  key ^= key >> 14;
  key += (key << 2) + (key << 4);
  key ^= key >> 28;
  return key + (key << 31);
}

uint64_t folded_product(uint64_t x, uint64_t y) {
  unsigned __int128 product = (unsigned __int128)(x ^ 0xa0761d6478bd642f) * y;
  return product ^ product >> 64;
}

uint16_t crc16_byte(uint16_t crc, uint8_t byte) {
  uint8_t x = crc >> 8 ^ byte;
  x ^= x >> 4;
  return crc << 8 ^ x << 12 ^ x << 5 ^ x;
}

uint64_t splitmix(uint64_t* state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint32_t pcg(uint64_t* state) {
  uint64_t old = *state;
  *state = old * 6364136223846793005 + 1442695040888963407;
  uint32_t mixed = (old >> 18 ^ old) >> 27, turn = old >> 59;
  return mixed >> turn | mixed << (-turn & 31);
}

uint64_t xoshiro(uint64_t s[4]) {
  uint64_t result = ROTATE(s[1] * 5, 7) * 9, t = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= t;
  s[3] = ROTATE(s[3], 45);
  return result;
}

void chacha_quarter_round(uint32_t s[16]) {
  s[0] += s[4], s[12] ^= s[0], s[12] = ROTATE(s[12], 16);
  s[8] += s[12], s[4] ^= s[8], s[4] = ROTATE(s[4], 12);
  s[0] += s[4], s[12] ^= s[0], s[12] = ROTATE(s[12], 8);
  s[8] += s[12], s[4] ^= s[8], s[4] = ROTATE(s[4], 7);
}
