// Range checks on a narrow signed argument.
#include <stdint.h>

uint8_t classify(int8_t c) {
  if (c < 0) return 4;
  if (c >= '0' && c <= '9') return 1;
  if ((c | 32) >= 'a' && (c | 32) <= 'z') return 2;
  return c == '_' ? 3 : 0;
}
