// Dead: j starts below n and falls by gap only while it is at least gap.
_Noreturn void dead(void);

void shell_pass(int* a, unsigned n, unsigned gap) {
  if (gap == 0) return;
  for (unsigned i = gap; i < n; i++) {
    int v = a[i];
    unsigned j = i;
    for (; j >= gap && a[j - gap] > v; j -= gap) a[j] = a[j - gap];
    if (j >= n) dead();
    a[j] = v;
  }
}
