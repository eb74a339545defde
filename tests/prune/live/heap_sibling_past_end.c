// Live: the sibling is taken even when the child is the last element.
_Noreturn void live(void);

void heap_sibling_past_end(int* pq, int n, int k) {
  if (k < 1) return;
  while (k <= n / 2) {
    int j = 2 * k;
    if (j <= n && pq[j] < pq[j + 1]) j++;
    if (j < 1 || j > n) live();
    if (pq[k] >= pq[j]) return;
    int t = pq[k];
    pq[k] = pq[j];
    pq[j] = t;
    k = j;
  }
}

#ifdef WITNESS
void witness(void) {
  int pq[6] = {0, 1, 5, 2, 3, 4};
  heap_sibling_past_end(pq, 4, 1);
}
#endif
