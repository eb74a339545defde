// Packing, unpacking and swapping bytes.
#include <stdint.h>

uint16_t swap_u16(uint16_t x) { return x << 8 | x >> 8; }

uint64_t swap_u64(uint64_t x) {
  x = x << 32 | x >> 32;
  x = (x & 0x0000ffff0000ffff) << 16 | (x >> 16 & 0x0000ffff0000ffff);
  return (x & 0x00ff00ff00ff00ff) << 8 | (x >> 8 & 0x00ff00ff00ff00ff);
}

uint32_t load_big_endian(const uint8_t* p) {
  return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
}

int32_t load_signed_24_bits(const uint8_t* p) { return (int8_t)p[2] * 65536 + (p[1] << 8 | p[0]); }

void store_little_endian(uint8_t* p, uint32_t x) {
  p[0] = x;
  p[1] = x >> 8;
  p[2] = x >> 16;
  p[3] = x >> 24;
}

uint16_t pack_565(uint8_t red, uint8_t green, uint8_t blue) {
  return red >> 3 << 11 | green >> 2 << 5 | blue >> 3;
}

uint32_t swap_middle_by_union(uint32_t x) {
  union {
    uint32_t word;
    uint8_t bytes[4];
  } u = {x};
  uint8_t second = u.bytes[1];
  u.bytes[1] = u.bytes[2];
  u.bytes[2] = second;
  return u.word;
}

int encode_utf8(uint8_t* p, uint16_t c) {
  if (c < 0x80) {
    p[0] = c;
    return 1;
  }
  if (c < 0x800) {
    p[0] = 0xc0 | c >> 6;
    p[1] = 0x80 | (c & 63);
    return 2;
  }
  p[0] = 0xe0 | c >> 12;
  p[1] = 0x80 | (c >> 6 & 63);
  p[2] = 0x80 | (c & 63);
  return 3;
}

uint32_t parse_eight_digits(const char* text) {
  uint64_t x;
  __builtin_memcpy(&x, text, sizeof x);
  x = (x & 0x0f0f0f0f0f0f0f0f) * 2561 >> 8;
  x = (x & 0x00ff00ff00ff00ff) * 6553601 >> 16;
  return (x & 0x0000ffff0000ffff) * 42949672960001 >> 32;
}
