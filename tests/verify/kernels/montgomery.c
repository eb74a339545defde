// One step of Montgomery multiplication: n * (m1:m0) + c0 + c1, from 32-bit halves.
#include <stdint.h>

typedef struct {
  uint64_t low, high;
} wide;

wide montgomery(uint64_t c0, uint64_t n, uint32_t m0, uint32_t m1, uint64_t c1) {
  uint64_t n0 = n & 0xffffffff, n1 = n >> 32;
  uint64_t low = n0 * m0, high = n1 * m1, cross = n1 * m0;
  uint64_t middle = n0 * m1 + cross;
  if (middle < cross) high += (uint64_t)1 << 32;
  high += middle >> 32;
  middle <<= 32;
  low += middle;
  high += low < middle;
  low += c1;
  high += low < c1;
  low += c0;
  high += low < c0;
  return (wide){low, high};
}
