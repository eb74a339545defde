// Dead: both i/2 and n-1-i/2 are below n.
_Noreturn void dead(void);

void deal_from_both_ends(int* out, const int* deck, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    unsigned from = i & 1 ? n - 1 - i / 2 : i / 2;
    if (from >= n) dead();
    out[i] = deck[from];
  }
}
