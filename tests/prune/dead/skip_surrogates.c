// Dead: code points from the surrogates up are moved past them.
#include <stdint.h>
_Noreturn void dead(void);

unsigned skip_surrogates(uint16_t ordinal, unsigned* out) {
  unsigned code = ordinal < 0xd800 ? ordinal : ordinal + 0x800u;
  *out = code;
  if (code >= 0xd800 && code <= 0xdfff) dead();
  return code;
}
