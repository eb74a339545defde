// What an interpreter or a runtime needs.
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

APART static long threaded(const char* code) {
  static void* const table[] = {&&stop, &&add, &&twice, &&swap};
  long a = 1, b = 7, old;
  goto* table[*code++ - '0'];
add:
  a += b;
  goto* table[*code++ - '0'];
twice:
  b *= 2;
  goto* table[*code++ - '0'];
swap:
  old = a, a = b, b = old;
  goto* table[*code++ - '0'];
stop:
  return a * 1000 + b;
}

APART static int chosen(long key, int other) {
  // clang-format off
  switch (key) {
    case INT64_MIN: return other;
    case -2: return other * 3;
    case -1: other += 9;
    case 0: case 1: return other ^ 5;
    case 3: return other / 7;
    case 4: return other % 10;
    case 100: case 102: case 105: case 111: case 140: return -other;
    case 1000 ... 1020: return other >> 1;
    case INT64_MAX: return other << 2;
    default: return 0;
  }
  // clang-format on
}

static jmp_buf place;
APART static void leave(int depth) { depth == 0 ? longjmp(place, 5) : leave(depth - 1); }

APART static long jumped(long a, long b) {
  volatile int times = 0;
  long kept = a * b;
  int code = setjmp(place);
  if (times++ < 3) leave(times);
  return kept + a - b + code + times;
}

APART static long sum(const long* items, long a, long b, long c, long d, long e, long f, long g) {
  return items[a] + b + c + d + e + f + g;
}

APART static long stacked(int count) {
  _Alignas(64) long fixed[3] = {1, 2, 3};
  long *kept = alloca(8 * count), total = (uintptr_t)fixed % 64;
  for (int size = 1; size <= count; size++) {
    long items[size];
    for (int at = 0; at < size; at++) items[at] = at * size;
    total += kept[size - 1] = sum(items, size - 1, 2, 3, 4, 5, 6, sum(fixed, 1, 0, 0, 0, 0, 0, 0));
  }
  return total + kept[0];
}

static atomic_long added;
static atomic_uchar flipped;
static atomic_int held;
static long guarded;
static _Thread_local int own;

static void* work(void* unused) {
  for (int turn = 0; turn < 20001; turn++) {
    added += 3;
    flipped ^= 0x55;
    for (int free = 0; !atomic_compare_exchange_weak(&held, &free, 1);) free = 0;
    guarded += ++own;
    atomic_store_explicit(&held, 0, memory_order_release);
  }
  return unused;
}

int main(void) {
  printf("%ld %ld %ld\n", threaded("12131220"), jumped(6, 9), stacked(9));
  long total = chosen(INT64_MIN, 3) + chosen(INT64_MAX, 4);
  for (long key = -5; key < 1100; key++) total = total * 3 % 1000003 + chosen(key, key + 99);
  pthread_t threads[3];
  for (int at = 0; at < 3; at++) pthread_create(&threads[at], 0, work, 0);
  for (int at = 0; at < 3; at++) pthread_join(threads[at], 0);
  printf("%ld %ld %d %ld %d\n", total, added, flipped, guarded, own);
}
