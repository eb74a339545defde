// Dead: the tail holds as many bytes as the case's number.
#include <stdint.h>
_Noreturn void dead(void);

uint32_t hash_tail(const uint8_t* key, uint32_t length) {
  uint32_t tail = length & ~3u, h = 0;
  switch (length & 3) {
    case 3:
      if (tail + 2 >= length) dead();
      h ^= key[tail + 2] << 16; /* falls through */
    case 2:
      if (tail + 1 >= length) dead();
      h ^= key[tail + 1] << 8; /* falls through */
    case 1:
      if (tail >= length) dead();
      h ^= key[tail];
  }
  return h;
}
