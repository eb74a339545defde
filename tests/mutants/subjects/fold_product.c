// Both halves of a 64 by 64 bit product.
#include <stdint.h>

uint64_t fold_product(uint64_t x, uint64_t y) {
  unsigned __int128 product = (unsigned __int128)x * y;
  return (uint64_t)(product >> 64) ^ (uint64_t)product;
}
