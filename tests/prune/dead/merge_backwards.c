// Dead: the write index is i + j + 1, with neither i nor j negative.
_Noreturn void dead(void);

void merge_backwards(int* a, int na, const int* b, int nb) {
  if (na < 0 || nb < 0 || na > 1 << 29 || nb > 1 << 29) return;
  int i = na - 1, j = nb - 1, to = na + nb - 1;
  while (i >= 0 && j >= 0) {
    if (to < 0) dead();
    a[to--] = a[i] > b[j] ? a[i--] : b[j--];
  }
}
