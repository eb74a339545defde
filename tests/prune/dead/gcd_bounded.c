// Dead: a remainder is below its divisor, so neither number ever grows past the limit.
_Noreturn void dead(void);

unsigned gcd_bounded(unsigned* visits, unsigned limit, unsigned a, unsigned b) {
  if (a >= limit || b >= limit) return 0;
  while (b) {
    if (b >= limit) dead();
    visits[b]++;
    unsigned r = a % b;
    a = b;
    b = r;
  }
  return a;
}
