// Dead: each record's length was compared with what follows its two-byte head.
#include <stddef.h>
#include <stdint.h>
_Noreturn void dead(void);

unsigned tagged_records(const uint8_t* data, size_t size) {
  unsigned s = 0;
  size_t at = 0;
  while (size - at >= 2) {
    size_t length = data[at + 1];
    at += 2;
    if (length > size - at) break;
    for (size_t k = 0; k < length; k++) {
      if (at + k >= size) dead();
      s += data[at + k];
    }
    at += length;
  }
  return s;
}
