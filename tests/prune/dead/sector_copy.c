// Dead: the run stops at the sector's end or at the data's, whichever comes first.
#include <stdint.h>
_Noreturn void dead(void);

void sector_copy(uint8_t* to, const uint8_t* from, uint32_t size) {
  uint32_t done = 0;
  while (done < size) {
    uint32_t run = 520;
    if (run > size - done) run = size - done;
    for (uint32_t k = 0; k < run; ++k) {
      if (done + k >= size) dead();
      to[done + k] = from[k];
    }
    done += run;
  }
}
