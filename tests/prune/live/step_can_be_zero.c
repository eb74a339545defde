// Live: the forward step starts at 0.
#include <stdint.h>
_Noreturn void live(void);

int step_can_be_zero(int distance, uint8_t speed, int reverse, int* trace) {
  int step;
  if (reverse) {
    step = -1 - (speed & 7);
    trace[0] = step;
  } else {
    step = speed >> 5;
    trace[1] = distance;
  }
  for (int i = 0; i < speed; i++) trace[i] ^= step;
  if (step == 0) live();
  return (distance & 0xffff) / step;
}

#ifdef WITNESS
void witness(void) {
  int trace[31] = {0};
  step_can_be_zero(100, 31, 0, trace);
}
#endif
