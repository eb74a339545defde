// Dead: -1 <= below < mid < above <= n on every pass.
_Noreturn void dead(void);

int bsearch_open_ends(const int* a, int n, int key) {
  if (n < 0 || n > 1000000000) return -1;
  int below = -1, above = n;
  while (above - below > 1) {
    int mid = (below + above) / 2;
    if (mid < 0 || mid >= n) dead();
    if (a[mid] <= key)
      below = mid;
    else
      above = mid;
  }
  return below;
}
