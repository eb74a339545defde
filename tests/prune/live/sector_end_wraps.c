// Live: done+520 wraps, so the last run is not cut short.
#include <stdint.h>
_Noreturn void live(void);

unsigned sector_end_wraps(uint32_t size, uint32_t done) {
  unsigned s = 0;
  while (done < size) {
    uint32_t run = done + 520 > size ? size - done : 520;
    for (uint32_t k = 0; k < run; ++k) {
      if (done + k >= size) live();
      s = s * 3 + k;
    }
    done += run;
  }
  return s;
}

#ifdef WITNESS
void witness(void) { sector_end_wraps(UINT32_MAX - 3, UINT32_MAX - 9); }
#endif
