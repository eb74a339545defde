// Live: the third byte brings the count to 12, and so leaves 6.
#include <stddef.h>
#include <stdint.h>
_Noreturn void live(void);

size_t six_bit_third_byte(uint8_t* out, const uint8_t* in, size_t n) {
  unsigned held = 0, bits = 0;
  size_t written = 0;
  for (size_t i = 0; i < n; i++) {
    held = held << 8 | in[i];
    bits += 8;
    while (bits >= 6) {
      bits -= 6;
      if (bits > 5) live();
      out[written++] = held >> bits & 63;
    }
  }
  return written;
}

#ifdef WITNESS
void witness(void) {
  uint8_t out[4], in[3] = {1, 2, 3};
  six_bit_third_byte(out, in, 3);
}
#endif
