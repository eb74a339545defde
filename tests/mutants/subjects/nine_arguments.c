// Three arguments on the stack.
#include <stdint.h>

uint64_t nine_arguments(uint32_t a, uint64_t b, uint32_t c, uint32_t d, uint64_t e, uint32_t f,
                        uint32_t g, uint64_t h, int32_t k) {
  g += a;
  return (b ^ c) + (d & e) - f + (k < 0 ? g : h);
}
