// Dead: the flag is set only by an earlier character, so i is then positive.
#include <stddef.h>
_Noreturn void dead(void);

unsigned escape_state(const char* text, size_t n) {
  unsigned s = 0;
  _Bool escaped = 0;
  for (size_t i = 0; i < n; i++) {
    if (escaped) {
      if (i - 1 >= n) dead();
      s += text[i - 1] ^ text[i];
      escaped = 0;
    } else {
      escaped = text[i] == '\\';
    }
  }
  return s;
}
