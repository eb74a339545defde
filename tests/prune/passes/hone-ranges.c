// For the pass that names this file alone: each dead() goes, and each live() stays.
void dead(void);
void live(void);
void work(unsigned);

void holes(unsigned x, int high) {
  unsigned v = high ? 100 + (x & 15) : x & 15;
  if (v == 50) dead();
  if (v == 115) live();
}

void cases(unsigned x) {
  switch (x) {
    case 1:
    case 2:
    case 9:
      if (x == 5) dead();
      if (x == 9) live();
      break;
    default:
      if (x == 2) dead();
      if (x == 3) live();
  }
}

void impossible_case(unsigned x) {
  switch (x % 3 * 4) {
    case 0:
      work(0);
      break;
    case 4:
      work(1);
      break;
    case 6:
      dead();
      break;
    case 8:
      live();
      break;
    default:
      dead();
  }
}

void assumed(int x) {
  if (x > 9) work(x);
  __builtin_assume(x < 20);
  if (x > 19) dead();
  if (x > 18) live();
}

void widened(void) {
  for (unsigned i = 0; i != 100; i += 4) {
    if (i > 96) dead();
    if (i > 95) live();
  }
}

void thirds(unsigned n) {
  for (unsigned i = 1; i < 1000; i += 3) {
    if (i == 300) dead();
    if (i == 301) live();
  }
  // The counter may wrap, and then it is no multiple of 3.
  for (unsigned i = 0; i != n; i += 3)
    if (i == 2) live();
}

void bits(unsigned x) {
  if (x & 4) return;
  if ((x & 6) == 6) dead();
  if ((x & 6) == 2) live();
}

void table(unsigned char x) {
  static const unsigned char lengths[256] = {1, 2, 9, [255] = 12};
  if (lengths[x] > 12) dead();
  if (lengths[x] > 11) live();
}
