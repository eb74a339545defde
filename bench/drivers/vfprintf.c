#include <stdarg.h>

#include "formats.h"

static void print(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int size = vfprintf(stdout, format, arguments);
  va_end(arguments);
  iprintf(" %d\n", size);
}

int main(void) {
  print_formats(print, "-+ #0", "diuxXo", "feEgG");
  // An unbuffered stream takes a path of its own.
  fprintf(stderr, "%s %5.2f %D %U %O %y\n", "unbuffered", 2.5, -1L, 2L, 8L);
}
