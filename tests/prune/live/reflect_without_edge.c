// Live: reflecting -n about 0 gives n.
_Noreturn void live(void);

int reflect_without_edge(const int* row, int n, int at) {
  if (n < 1 || n > 1 << 20 || at < -n || at >= 2 * n) return 0;
  int inside = at < 0 ? -at : at >= n ? 2 * n - 1 - at : at;
  if ((unsigned)inside >= (unsigned)n) live();
  return row[inside];
}

#ifdef WITNESS
void witness(void) {
  int row[3] = {0};
  reflect_without_edge(row, 3, -3);
}
#endif
