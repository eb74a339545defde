// Live: a quote is written twice, so the writer can pass the reader.
#include <stddef.h>
_Noreturn void live(void);

char* writer_overtakes(char* out, const char* in, size_t n) {
  size_t written = 0;
  for (size_t i = 0; i < n; i++) {
    if (written >= n) live();
    out[written++] = in[i];
    if (in[i] == '"') out[written++] = '"';
  }
  return out + written;
}

#ifdef WITNESS
void witness(void) {
  char out[8];
  writer_overtakes(out, "a\"b", 3);
}
#endif
