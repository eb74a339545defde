// Integer operations at each width, on values near their edges. It also runs as ILOC.
#include <stdint.h>
#include <stdio.h>

static volatile int64_t values[] = {0,
                                    1,
                                    -1,
                                    2,
                                    7,
                                    -8,
                                    127,
                                    128,
                                    255,
                                    32768,
                                    0x7fffffff,
                                    0x80000000,
                                    -0x123456789a,
                                    INT64_MAX,
                                    INT64_MIN,
                                    0x0f1e2d3c4b5a6978};
static uint64_t hash;

static void note(uint64_t value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }

#define TRY(NAME, T, BITS)                                                    \
  __attribute__((noinline)) static void NAME(T a, T b) {                      \
    T result;                                                                 \
    note(__builtin_add_overflow(a, b, &result)), note(result);                \
    note(__builtin_sub_overflow(a, b, &result)), note(result);                \
    note(__builtin_mul_overflow(a, b, &result)), note(result);                \
    if (b != 0 && b != (T) - 1) note(a / b), note(a % b);                     \
    note(a / 7), note(a % 10), note(a / 16), note(a % 4), note(a / (T) - 3);  \
    note(a >> (b & (BITS - 1))), note((T)((uint64_t)a << (b & (BITS - 1))));  \
    note(a < b), note(a >= b ? a : b), note((a > b) - (a < b)), note(a & ~b); \
  }

TRY(signed8, int8_t, 8)
TRY(plain8, uint8_t, 8)
TRY(signed16, int16_t, 16)
TRY(plain16, uint16_t, 16)
TRY(signed32, int32_t, 32)
TRY(plain32, uint32_t, 32)
TRY(signed64, int64_t, 64)
TRY(plain64, uint64_t, 64)

struct __attribute__((packed)) Fields {
  signed a : 3;
  unsigned b : 21;
  int64_t c : 47;
  uint64_t d : 60;
};

__attribute__((noinline)) static void bits(uint64_t a, uint64_t b) {
  note(__builtin_popcountl(a)), note(__builtin_clzl(a | 1)), note(a ? __builtin_ctzl(a) : 64);
  note((uint32_t)a ? __builtin_clz(a) : 32), note(__builtin_bswap64(a)), note(__builtin_bswap16(a));
  note(__builtin_rotateleft32(a, b)), note(__builtin_rotateright64(a, b));
  note(__builtin_rotateleft8(a, b)), note(__builtin_bitreverse32(a));
  unsigned __int128 wide = (unsigned __int128)a * b + ((unsigned __int128)b << (a & 127));
  note(wide >> 64), note((__int128)wide >> (b & 127)), note(wide < a);
  volatile struct Fields fields = {a, b, a, b};
  fields.c -= fields.a;
  note(fields.b), note(fields.c), note(fields.d);
}

int main(void) {
  for (int first = 0; first < 16; first++) {
    for (int second = 0; second < 16; second++) {
      int64_t a = values[first], b = values[second];
      signed8(a, b), plain8(a, b), signed16(a, b), plain16(a, b);
      signed32(a, b), plain32(a, b), signed64(a, b), plain64(a, b), bits(a, b);
    }
    printf("%016lx\n", hash);
  }
  return hash & 63;
}
