// Dead: the best index is always one that the scan has visited.
_Noreturn void dead(void);

int argmin_downwards(const int* cost, int n) {
  if (n <= 0) return 0;
  int best = n - 1;
  for (int i = n - 2; i >= 0; i--) {
    if (best < 0 || best >= n) dead();
    if (cost[i] < cost[best]) best = i;
  }
  return best;
}
