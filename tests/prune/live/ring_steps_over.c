// Live: a step of 2 can jump over the capacity.
#include <stdint.h>
_Noreturn void live(void);

unsigned ring_steps_over(const uint8_t* ring, uint16_t capacity, uint16_t tail, unsigned count) {
  if (tail >= capacity) return 0;
  unsigned s = 0;
  while (count--) {
    if (tail >= capacity) live();
    s = s * 5 + ring[tail];
    tail += 2;
    if (tail == capacity) tail = 0;
  }
  return s;
}

#ifdef WITNESS
void witness(void) {
  uint8_t ring[7] = {0};
  ring_steps_over(ring, 7, 1, 8);
}
#endif
