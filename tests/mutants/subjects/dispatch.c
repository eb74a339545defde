// A table of jumps.
#include <stdint.h>

uint32_t dispatch(uint32_t operation, uint32_t x, uint32_t y) {
  switch (operation) {
    case 0:
      return x + y;
    case 1:
      return x - y;
    case 2:
      return x & y;
    case 3:
      return x | y;
    case 4:
      return x ^ y;
    case 6:
      return x << (y & 31);
    case 7:
      return ~x;
    default:
      return 0;
  }
}
