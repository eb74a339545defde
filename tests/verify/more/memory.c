// Globals, pointers that may alias, restrict, and local arrays.
#include <stdint.h>

uint32_t counter, limit;
uint32_t histogram[16];
extern uint64_t total;
extern const uint8_t classes[256];

uint32_t next_ticket(void) {
  static uint32_t ticket;
  return ++ticket;
}

_Bool count_up_to_limit(void) {
  counter++;
  limit--;
  return counter < limit;
}

void record(uint32_t x) {
  histogram[x & 15]++;
  total += x;
  histogram[x >> 28]++;
}

uint32_t store_then_read_global(uint8_t* p) {
  counter = 1;
  *p = 2;
  return counter;
}

_Bool same_class(uint8_t x, uint8_t y) { return classes[x] == classes[y]; }

void swap_by_xor(uint32_t* x, uint32_t* y) {
  *x ^= *y;
  *y ^= *x;
  *x ^= *y;
}

void add_twice(uint64_t* x, const uint64_t* y) {
  *x += *y;
  *x += *y;
}

void add_twice_apart(uint64_t* restrict x, const uint64_t* restrict y) {
  *x += *y;
  *x += *y;
}

void order_elements(int32_t* p, uint8_t i, uint8_t j) {
  if (p[i] <= p[j]) return;
  int32_t larger = p[i];
  p[i] = p[j];
  p[j] = larger;
}

void append_byte(uint8_t** cursor, uint8_t byte) { *(*cursor)++ = byte; }

uint32_t pick_local(uint32_t x, uint32_t y, uint32_t at) {
  uint32_t choices[4] = {x, y, x + y, x ^ y};
  return choices[at & 3];
}

uint32_t count_in_local(uint32_t x) {
  uint8_t seen[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  seen[x & 7]++;
  seen[x >> 3 & 7]++;
  return seen[x >> 6 & 7];
}

uint64_t pick_over_aligned(uint64_t x, uint32_t at) {
  _Alignas(64) uint64_t choices[4] = {x, ~x, x << 1, x >> 1};
  choices[at >> 30] = 0;
  return choices[at & 3];
}
