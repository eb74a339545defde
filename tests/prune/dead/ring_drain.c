// Dead: the tail goes back to 0 as soon as it meets the capacity.
#include <stdint.h>
_Noreturn void dead(void);

unsigned ring_drain(const uint8_t* ring, uint16_t capacity, uint16_t tail, unsigned count) {
  if (tail >= capacity) return 0;
  unsigned s = 0;
  while (count--) {
    if (tail >= capacity) dead();
    s = s * 5 + ring[tail];
    if (++tail == capacity) tail = 0;
  }
  return s;
}
