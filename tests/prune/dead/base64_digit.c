// Dead: each class of character maps into its own part of 0..63.
#include <stdint.h>
_Noreturn void dead(void);

int base64_digit(uint8_t c, unsigned* seen, unsigned n) {
  int kind = c >= 'A' && c <= 'Z' ? 1 : c >= 'a' && c <= 'z' ? 2 : c >= '0' && c <= '9' ? 3 : 0;
  for (unsigned i = 0; i < n; i++) seen[i] += kind;
  if (!kind) return -1;
  int digit = kind == 1 ? c - 'A' : kind == 2 ? c - 'a' + 26 : c - '0' + 52;
  if (digit < 0 || digit > 63) dead();
  return seen[digit];
}
