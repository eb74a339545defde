// For the pass that names this file alone: each dead() goes, and each live() stays.
void dead(void);
void live(void);
int next(void);

void chain(unsigned a, unsigned b, unsigned c) {
  if (a >= b || b > c) return;
  if (a >= c) dead();
  if (a + 1 >= c) live();
}

void signed_subtraction(int x, int y) {
  if (x <= y && x - 10 >= y) dead();
}

void subtraction_that_wraps(unsigned x, unsigned y) {
  if (x <= y && x - 10 >= y) live();
  if (x <= y && x >= 10 && x - 10 >= y) dead();
}

void mixed_signs(int i, int n) {
  if (i >= n) return;
  if ((unsigned)i >= (unsigned)n) live();
  if (i >= 0 && (unsigned)i >= (unsigned)n) dead();
}

void through_a_cycle(unsigned n) {
  for (unsigned top = n; top > 0; top--) {
    if (top > n) dead();
    if (top >= n) live();
  }
}

void a_cycle_that_grows(unsigned n) {
  for (unsigned top = n; next(); top++)
    if (top > n) live();
}

void until_equal(unsigned n, unsigned start) {
  for (unsigned i = 0; i != n; i++)
    if (i > n) dead();
  for (unsigned i = start; i != n; i++)
    if (i > n) live();
}
