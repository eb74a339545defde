// Live: the room wraps when the balance is already above the limit.
#include <stdint.h>
_Noreturn void live(void);

unsigned credit_over_limit(unsigned balance, unsigned amount, unsigned limit) {
  unsigned room = limit - balance, total;
  if (__builtin_add_overflow(balance, amount < room ? amount : room, &total)) live();
  return total;
}

#ifdef WITNESS
void witness(void) { credit_over_limit(10, UINT32_MAX, 5); }
#endif
