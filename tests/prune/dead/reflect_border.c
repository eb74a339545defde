// Dead: an index at most n beyond either end is reflected back inside.
_Noreturn void dead(void);

int reflect_border(const int* row, int n, int at) {
  if (n < 1 || n > 1 << 20 || at < -n || at >= 2 * n) return 0;
  int inside = at < 0 ? -at - 1 : at >= n ? 2 * n - 1 - at : at;
  if ((unsigned)inside >= (unsigned)n) dead();
  return row[inside];
}
