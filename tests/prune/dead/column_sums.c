// Dead: the product was checked for overflow, and the walk is by columns.
_Noreturn void dead(void);

void column_sums(unsigned* sums, const unsigned* m, unsigned height, unsigned width) {
  unsigned cells;
  if (__builtin_mul_overflow(height, width, &cells)) return;
  for (unsigned x = 0; x < width; x++)
    for (unsigned y = 0; y < height; y++) {
      if (y * width + x >= cells) dead();
      sums[x] += m[y * width + x];
    }
}
