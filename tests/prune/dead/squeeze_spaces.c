// Dead: the writer never passes the reader.
_Noreturn void dead(void);

char* squeeze_spaces(char* begin, char* end) {
  char* out = begin;
  for (char* in = begin; in < end; ++in) {
    if (*in == ' ') continue;
    if (out >= end) dead();
    *out++ = *in;
  }
  return out;
}
