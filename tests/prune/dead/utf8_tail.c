// Dead: the sequence's length was compared with what is left of the text.
#include <stddef.h>
#include <stdint.h>
_Noreturn void dead(void);

unsigned utf8_tail(const uint8_t* text, size_t n) {
  unsigned sum = 0;
  for (size_t at = 0; at < n;) {
    uint8_t lead = text[at];
    size_t length = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (length > n - at) break;
    if (lead >= 0xe0) {
      if (at + 2 >= n) dead();
      sum += text[at + 2];
    }
    at += length;
  }
  return sum;
}
