// Random conversions for the two implementations of printf.
#pragma once

#include <math.h>

#include "common.h"

// `print` is called with a format and one argument for it, or three if it has two stars.
static inline void print_formats(void (*print)(const char*, ...), const char* flags,
                                 const char* integers, const char* reals) {
  const char* widths[] = {"", "", "1", "9", "27", "70"};
  const char* precisions[] = {"", "", ".0", ".1", ".5", ".17", ".45"};
  const double specials[] = {0.0,  -0.0,   0.5,      9.9999995, 1e15,
                             1e-5, 5e-324, INFINITY, -INFINITY, NAN};
  for (int i = 0; i < 20000; i++) {
    char format[40] = "<%";
    for (const char* flag = flags; *flag; flag++) {
      if (draw() % 5 == 0) strncat(format, flag, 1);
    }
    strcat(format, widths[draw() % COUNT(widths)]);
    strcat(format, precisions[draw() % COUNT(precisions)]);
    uint64_t number = (uint64_t)draw() << 32;
    number |= draw();
    number >>= draw() % 64;
    if (draw() & 1) number = -number;
    int kind = i % 8;
    if (kind < 3) {
      strcat(format, kind == 0 ? "ll" : kind == 1 ? "h" : "");
      strncat(format, integers + draw() % strlen(integers), 1);
      kind == 0 ? print(format, number) : print(format, (int)number);
    } else if (kind < 7) {
      strncat(format, reals + draw() % strlen(reals), 1);
      print(format, kind == 3 ? specials[draw() % COUNT(specials)] : draw_double());
    } else if (number & 1) {
      print(strcat(format, "s"), "a string of some thirty letters" + draw() % 31);
    } else {
      print(strcat(format, "c"), 'a' + draw() % 26);
    }
  }
  for (int width = 0; width <= 12; width++) print("%*.*f%%", width, width / 2 - 1, 3.14159);
  int count = 0;
  print("%p %ld %s%n and more", (void*)0x1234, -77L, "text", &count);
  print("%d", count);
}
