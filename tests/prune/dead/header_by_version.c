// Dead: the version picks both the least size and the field that is read.
#include <stdint.h>
_Noreturn void dead(void);

unsigned header_by_version(const uint8_t* packet, unsigned size, int version) {
  unsigned header = version == 6 ? 40 : 20, sum = 0;
  if (size < header) return 0;
  for (unsigned i = header; i < size; i++) sum = sum * 33 + packet[i];
  if (version != 6) return sum + packet[19];
  if (size <= 39) dead();
  return sum ^ packet[39];
}
