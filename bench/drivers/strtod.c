#include <errno.h>

#include "common.h"

static void parse(const char* text) {
  char* end;
  errno = 0;
  print_bits(strtod(text, &end));
  printf("%d %d ", (int)(end - text), errno);
  errno = 0;
  print_bits(strtof(text, NULL));
  printf("%d\n", errno);
}

int main(void) {
  const char* edges[] = {"",
                         " \t+1",
                         "-0",
                         ".",
                         "1e",
                         "1e+x",
                         "1e99999",
                         "1e-99999",
                         "0e400",
                         "inf",
                         "-Infinity",
                         "nan",
                         "NAN(123)",
                         "0x",
                         "0x1.8p3",
                         "-0x.1p-1070",
                         "0x1p1024",
                         "4.9e-324",
                         "2.4703282292062327e-324",
                         "2.4703282292062328e-324",
                         "2.2250738585072011e-308",
                         "1.7976931348623158e308",
                         "1.7976931348623159e308",
                         "9007199254740993",
                         "9007199254740995",
                         "9007199254740991.5",
                         "0.000000000000000000000001",
                         "0.99999999999999994448884876874217"};
  for (int i = 0; i < COUNT(edges); i++) parse(edges[i]);
  for (int i = 0; i < 10000; i++) {
    char text[80], *end = text;
    if (i % 3 == 0) *end++ = '-';
    int digits = 1 + draw() % 40;
    int point = draw() % 45;
    for (int d = 0; d < digits; d++) {
      if (d == point) *end++ = '.';
      *end++ = i % 7 == 0 && draw() % 8 ? '0' : '0' + draw() % 10;
    }
    sprintf(end, "e%d", i & 1 ? (int)(draw() % 700) - 360 : (int)(draw() % 60) - 30);
    parse(text);
  }
}
