// Live: the row is multiplied by the height instead of the width.
_Noreturn void live(void);

void columns_transposed(unsigned* sums, const unsigned* m, unsigned height, unsigned width) {
  unsigned cells;
  if (__builtin_mul_overflow(height, width, &cells)) return;
  for (unsigned x = 0; x < width; x++)
    for (unsigned y = 0; y < height; y++) {
      if (y * height + x >= cells) live();
      sums[x] += m[y * height + x];
    }
}

#ifdef WITNESS
void witness(void) {
  unsigned sums[2] = {0}, m[6] = {0};
  columns_transposed(sums, m, 3, 2);
}
#endif
