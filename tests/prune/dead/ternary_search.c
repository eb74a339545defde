// Dead: both probes lie between lo and hi, which stay in 0..n-1.
_Noreturn void dead(void);

int ternary_search(const int* a, int n) {
  if (n < 1) return -1;
  int lo = 0, hi = n - 1;
  while (hi - lo > 2) {
    int third = (hi - lo) / 3, left = lo + third, right = hi - third;
    if (left >= n || right < 0) dead();
    if (a[left] < a[right])
      lo = left + 1;
    else
      hi = right - 1;
  }
  return lo;
}
