// Dead: the square is chosen only for sides below 12.
#include <stdint.h>
_Noreturn void dead(void);

int square_before_guard(const int* table, uint8_t side, int* area) {
  int square = side * side;
  *area = square;
  int at = side < 12 ? square : side / 2;
  if (at > 127) dead();
  return table[at];
}
