// Live: the caller can set the flag before the first character.
#include <stddef.h>
_Noreturn void live(void);

unsigned escape_from_the_start(const char* text, size_t n, _Bool escaped) {
  unsigned s = 0;
  for (size_t i = 0; i < n; i++) {
    if (escaped) {
      if (i - 1 >= n) live();
      s += text[i - 1] ^ text[i];
      escaped = 0;
    } else {
      escaped = text[i] == '\\';
    }
  }
  return s;
}

#ifdef WITNESS
void witness(void) { escape_from_the_start("ab", 2, 1); }
#endif
