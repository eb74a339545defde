// One test in each function but the last is decided on one way to it.
void first(void);
void second(void);
void between(void);

void nested_ranges(int x) {
  if (x < 3) first();
  between(), between(), between();
  if (x < 5) second();
}

void through_a_phi(unsigned i, unsigned n, unsigned other) {
  unsigned at = other;
  if (i < n) {
    at = i;
    first();
  }
  between(), between(), between();
  if (at < n) second();
}

void unrelated(int x, int y) {
  if (x < 3) first();
  between(), between(), between();
  if (y < 5) second();
}
