// Live: j > 0 does not keep j - gap from wrapping.
_Noreturn void live(void);

void shell_pass_underflow(int* a, unsigned n, unsigned gap) {
  if (gap == 0) return;
  for (unsigned i = gap; i < n; i++) {
    int v = a[i];
    unsigned j = i;
    for (; j > 0; j -= gap) {
      if (j - gap >= n) live();
      if (a[j - gap] <= v) break;
      a[j] = a[j - gap];
    }
    a[j] = v;
  }
}

#ifdef WITNESS
void witness(void) {
  int a[4] = {1, 9, 2, 3};
  shell_pass_underflow(a, 4, 2);
}
#endif
