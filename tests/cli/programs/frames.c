// Repeats with calls within them, to functions that look at the stack which they are given.
#include <stdint.h>
#include <stdio.h>

#define KEPT __attribute__((noinline))

static uint64_t sum;
static int misaligned;

KEPT void note(uint64_t value) {
  _Alignas(16) char slot[16];
  char* volatile place = slot;
  misaligned += (uintptr_t)place % 16 != 0;
  if (value == 123456789) printf("%d\n", misaligned);
  sum = sum * 31 + value;
}

// The last two are on the stack.
KEPT void note_all(long a, long b, long c, long d, long e, long f, long g, long h) {
  note(a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h);
}

KEPT void fill(long* slot) { *slot += (long)(sum % 1000); }

#define CALLS(name, first)                  \
  KEPT long name(long a, long b, long c) {  \
    note(first);                            \
    note(a), note(77777), note(b), note(c); \
    note(first + 1);                        \
    return a + b * first + c;               \
  }

#define SLOTS(name, first)                          \
  KEPT long name(long a) {                          \
    long x = a, y = 5;                              \
    note(first);                                    \
    fill(&x), note(x), fill(&y), note(y), fill(&x); \
    return x * first + y;                           \
  }

#define STACKED(name, first)                       \
  KEPT long name(long a) {                         \
    note(first);                                   \
    note_all(a, 2, 3, 4, 5, 6, a, 8), note(88888); \
    note_all(1, a, 3, 4, 5, 6, 7, a), note(99999); \
    return a * first;                              \
  }

// A leaf, whose array may be in the red zone.
#define LEAF(name, first)                                 \
  KEPT long name(long a, long* out) {                     \
    volatile long kept[4] = {a, first, a ^ 9, a + first}; \
    out[0] = 3, out[1] = -4;                              \
    return kept[a & 3] / (kept[1] | 1) + kept[3];         \
  }

#define FIVE(make, name) \
  make(name##1, 11) make(name##2, 22) make(name##3, 33) make(name##4, 44) make(name##5, 55)
#define USE_FIVE(name, ...)                                                           \
  note(name##1(__VA_ARGS__)), note(name##2(__VA_ARGS__)), note(name##3(__VA_ARGS__)), \
      note(name##4(__VA_ARGS__)), note(name##5(__VA_ARGS__))

FIVE(CALLS, calls)
FIVE(SLOTS, slots)
FIVE(STACKED, stacked)
FIVE(LEAF, leaf)

int main(int count, char** arguments) {
  long out[2];
  for (long a = count; a < 40; a += 3) {
    USE_FIVE(calls, a, a * a, -a);
    USE_FIVE(slots, a);
    USE_FIVE(stacked, a);
    USE_FIVE(leaf, a, out);
    note(out[0] * out[1]);
  }
  printf("%llu, misaligned %d\n", (unsigned long long)sum, misaligned);
}
