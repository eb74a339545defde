// Branches, switches, and tables.
#include <stdint.h>

int32_t median(int32_t x, int32_t y, int32_t z) {
  if (x > y) return y > z ? y : x > z ? z : x;
  return x > z ? x : y > z ? z : y;
}

int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return -1;
}

_Bool is_space(int c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\f'; }

int decimal_digits(uint32_t x) {
  if (x < 100000) return x < 100 ? 1 + (x >= 10) : x < 1000 ? 3 : 4 + (x >= 10000);
  if (x < 10000000) return 6 + (x >= 1000000);
  return x < 100000000 ? 8 : 9 + (x >= 1000000000);
}

uint32_t operate(uint32_t operation, uint32_t x, uint32_t y) {
  switch (operation) {
    case 0:
      return x + y;
    case 1:
      return x - y;
    case 2:
      return x * y;
    case 3:
      return y ? x / y : 0;
    case 4:
      return x & y;
    case 5:
      return x << (y & 31);
    case 7:
      return x < y;
    default:
      return x;
  }
}

int days_in_month(int month) {
  switch (month) {
    case 1:
    case 3:
    case 5:
    case 7:
    case 8:
    case 10:
    case 12:
      return 31;
    case 4:
    case 6:
    case 9:
    case 11:
      return 30;
    case 2:
      return 28;
    default:
      return 0;
  }
}

int should_retry(int status) {
  switch (status) {
    case 200:
      return 0;
    case 301:
      return 1;
    case 408:
      return 5;
    case 429:
      return 60;
    case 503:
      return 30;
    default:
      return -1;
  }
}

uint64_t read_tail(const uint8_t* p, uint64_t length) {
  uint64_t word = 0;
  switch (length & 7) {
    case 7:
      word |= (uint64_t)p[6] << 48;
      __attribute__((fallthrough));
    case 6:
      word |= (uint64_t)p[5] << 40;
      __attribute__((fallthrough));
    case 5:
      word |= (uint64_t)p[4] << 32;
      __attribute__((fallthrough));
    case 4:
      word |= (uint64_t)p[3] << 24;
      __attribute__((fallthrough));
    case 3:
      word |= (uint64_t)p[2] << 16;
      __attribute__((fallthrough));
    case 2:
      word |= (uint64_t)p[1] << 8;
      __attribute__((fallthrough));
    case 1:
      word |= p[0];
  }
  return word;
}

static const uint8_t kPositions[32] = {0,  1,  28, 2,  29, 14, 24, 3,  30, 22, 20,
                                       15, 25, 17, 4,  8,  31, 27, 13, 23, 21, 19,
                                       16, 7,  26, 12, 18, 6,  11, 5,  10, 9};

int lowest_bit_by_table(uint32_t x) { return kPositions[(x & -x) * 0x077cb531 >> 27]; }

char hex_character(uint32_t x) { return "0123456789abcdef"[x & 15]; }

uint32_t element_or_zero(const uint32_t* p, uint64_t count, uint64_t at) {
  return p && at < count ? p[at] : 0;
}
