// Dead: 0 < k < (n+1)/2 puts n-k strictly between k and n.
#include <stdint.h>
_Noreturn void dead(void);

void mirror_spectrum(int* bins, uint16_t n) {
  for (unsigned k = 1; k < (n + 1u) / 2; k++) {
    unsigned twin = n - k;
    if (twin >= n || twin <= k) dead();
    bins[twin] = ~bins[k];
  }
}
