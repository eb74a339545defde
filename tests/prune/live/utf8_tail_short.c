// Live: the guard lets a sequence end one byte past the text.
#include <stddef.h>
#include <stdint.h>
_Noreturn void live(void);

unsigned utf8_tail_short(const uint8_t* text, size_t n) {
  unsigned sum = 0;
  for (size_t at = 0; at < n;) {
    uint8_t lead = text[at];
    size_t length = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (length - 1 > n - at) break;
    if (lead >= 0xe0) {
      if (at + 2 >= n) live();
      sum += text[at + 2];
    }
    at += length;
  }
  return sum;
}

#ifdef WITNESS
void witness(void) {
  uint8_t text[3] = {'a', 0xe1, 0x80};
  utf8_tail_short(text, 3);
}
#endif
