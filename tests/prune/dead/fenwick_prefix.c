// Dead: clearing the lowest bit only lowers the index.
_Noreturn void dead(void);

unsigned fenwick_prefix(const unsigned* tree, int n, int upto) {
  if (upto > n) upto = n;
  unsigned sum = 0;
  for (int i = upto; i > 0; i -= i & -i) {
    if (i > n) dead();
    sum += tree[i];
  }
  return sum;
}
