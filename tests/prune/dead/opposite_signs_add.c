// Dead: numbers of opposite signs cannot overflow when added.
_Noreturn void dead(void);

long opposite_signs_add(long a, long b) {
  if ((a ^ b) >= 0) return 0;
  long sum;
  if (__builtin_add_overflow(a, b, &sum)) dead();
  return sum;
}
