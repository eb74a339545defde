// Dead: k <= n/2 gives 2*k <= n, and the sibling is taken only below n.
_Noreturn void dead(void);

void heap_one_based(int* pq, int n, int k) {
  if (k < 1) return;
  while (k <= n / 2) {
    int j = 2 * k;
    if (j < n && pq[j] < pq[j + 1]) j++;
    if (j < 1 || j > n) dead();
    if (pq[k] >= pq[j]) return;
    int t = pq[k];
    pq[k] = pq[j];
    pq[j] = t;
    k = j;
  }
}
