// Dead: the next pass ends at the last swap, which was inside this one.
_Noreturn void dead(void);

void bubble_last_swap(short* a, int n) {
  for (int end = n; end > 1;) {
    int last = 0;
    for (int i = 1; i < end; i++) {
      if (i >= n) dead();
      if (a[i - 1] > a[i]) {
        short t = a[i];
        a[i] = a[i - 1];
        a[i - 1] = t;
        last = i;
      }
    }
    end = last;
  }
}
