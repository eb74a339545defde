// Dead: the amount is cut to the room that is left below the limit.
_Noreturn void dead(void);

unsigned saturating_credit(unsigned balance, unsigned amount, unsigned limit) {
  if (balance > limit) return balance;
  unsigned room = limit - balance, total;
  if (__builtin_add_overflow(balance, amount < room ? amount : room, &total)) dead();
  return total;
}
